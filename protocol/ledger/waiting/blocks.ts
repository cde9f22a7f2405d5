// Why a session is blocked: the causes that only a person can clear.

import type { Cloud } from '../../api/config.ts';
import type { ServiceFailure } from '../../api/surroundings.ts';
import type { WorkspaceBlock } from '../../repository/blocks.ts';
import type { AgentBlock } from '../outside.ts';

export type Block =
  | EngineBlock
  | AgentBlock
  | WorkspaceBlock
  | { kind: 'reports_refused'; role: string; count: number; lastTold: string }
  | { kind: 'role_stuck'; role: string; steps: number }
  | { kind: 'context_too_small'; role: string }
  | { kind: 'setup_failed'; command: string; ending: string; output: string }
  | ({ kind: 'service_failed' } & ServiceFailure)
  | { kind: 'repeated_fault'; count: number; message: string };

export type EngineBlock = { engine: string } & (
  | { kind: 'engine_unknown' | 'engine_url_invalid' }
  /** `agents` are those on the service's PATH, which need no key. */
  | { kind: 'key_missing' | 'key_malformed'; variable: string; agents?: string[]; hasOpenAiKey?: boolean }
  | RejectedCall
  | { kind: 'model_refused'; model: string; explanation: string }
  | { kind: 'model_stopped'; model: string; stopReason: string }
  /** The server counted `readTokens` in a prompt that has at least `sentTokens`. */
  | { kind: 'prompt_cut'; model: string; readTokens: number; sentTokens: number }
);

/** The vendor's API turned a request down, and waiting will not change its answer. */
export interface RejectedCall {
  kind: 'call_rejected';
  problem:
    | 'no_credit'
    | 'needs_data_retention'
    | 'context_too_small'
    | 'account_barred'
    | 'untrusted_connection'
    | 'proxy_refused'
    | 'needs_responses_api'
    | 'bad_key'
    | 'no_permission'
    | 'not_found'
    | 'not_a_model_api'
    | 'redirected'
    | 'bad_request';
  /** The status and the vendor's own words. */
  answer: string;
  model: string;
  baseUrl: string;
  /** The environment variable that holds the key, if the engine has one. */
  variable: string | null;
  cloud?: Cloud | undefined;
}
