// Why an engine cannot give a reply, and what the user can do about it.

import type { Cloud } from '../api/config.ts';
import type { EngineBlock, RejectedCall } from '../ledger/waiting/blocks.ts';
import { agentsOnPathText } from './outside.ts';

const LARGER_CONTEXT =
  "Give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), set the engine's contextTokens in config.json to that size, and try again.";
const RESTART = 'A change to config.json holds at once, but one to a variable needs a restart of the service.';
const USE_OPENAI =
  ' To use your OPENAI_API_KEY instead, add this to config.json with the name of a model, and try again: "engines": {"default": {"type": "openai-responses", "model": "MODEL", "apiKeyEnv": "OPENAI_API_KEY"}}.';

const CLOUDS: Record<Cloud, { name: string; signIn: string; access: string }> = {
  aws: {
    name: 'AWS',
    signIn:
      'Run `aws sso login` and try again. Or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY: a change to those, or to the files in ~/.aws, needs a restart of the service.',
    access: "the account's access to the model in this region, or the IAM policy,",
  },
  google: {
    name: 'Google Cloud',
    signIn:
      'Run `gcloud auth application-default login` and try again. Or set GOOGLE_APPLICATION_CREDENTIALS, and restart the service.',
    access: "the project's access to the model, its billing, or the account's roles,",
  },
};

export function engineBlockText(block: EngineBlock): string {
  const engine = `engine "${block.engine}"`;
  switch (block.kind) {
    case 'engine_unknown':
      return `The ${engine} is no longer in config.json. Put it back and try again, or amend \`engines\`.`;
    case 'engine_url_invalid':
      return `The base URL of the ${engine} must be an http or https URL with no user name or password in it. Correct it and try again. ${RESTART}`;
    case 'key_missing':
      return `The ${engine} has no API key. Set ${block.variable} and restart the service with it.${block.hasOpenAiKey ? USE_OPENAI : ''}${agentsOnPathText(block.agents ?? [], 'hubo decide ID')}`;
    case 'key_malformed':
      return `The API key in ${block.variable} holds a line break or another character that no key has. Correct it and restart the service.`;
    case 'model_refused':
      return `The model ${block.model} of the ${engine} refused to answer${block.explanation && ` (${block.explanation})`}. Try again, reword the task in a note, or amend the session's engines.`;
    case 'model_stopped':
      return `The model ${block.model} of the ${engine} stopped for a reason that Hubo does not know: "${block.stopReason}". Try again, upgrade Hubo, or amend the session's engines.`;
    case 'prompt_cut':
      return `The server of the ${engine} read only ${block.readTokens} tokens of a prompt that has at least ${block.sentTokens}, so the reply of ${block.model} was dropped. ${LARGER_CONTEXT}`;
    case 'call_rejected': {
      const [cause, remedy] = causeAndRemedy(block);
      return `The ${engine} ${cause} (${block.answer}). ${remedy}`;
    }
  }
}

function causeAndRemedy({ problem, model, baseUrl, variable, cloud }: RejectedCall): [string, string] {
  const correct = (what: string): string => `Correct ${what} and try again, or amend the session's engines. ${RESTART}`;
  const address = `its base URL, ${baseUrl},`;
  switch (problem) {
    case 'no_credit':
      return ['is out of credit or at its spending limit', 'Add credit or raise the limit, then try again.'];
    case 'context_too_small':
      return ['cut the prompt until no question was left in it', LARGER_CONTEXT];
    case 'needs_data_retention':
      return [
        `needs data retention for ${model}`,
        'Enable it for the organisation, or choose a model that needs none, such as claude-opus-5-5.',
      ];
    case 'account_barred':
      return ['may not use this account', 'Settle that with the vendor, then try again.'];
    case 'untrusted_connection':
      return ['has no trusted connection', correct(`${address} or NODE_EXTRA_CA_CERTS`)];
    case 'proxy_refused':
      return ['was refused by the proxy', correct('HTTPS_PROXY, HTTP_PROXY or NO_PROXY')];
    case 'needs_responses_api':
      return [
        `needs the Responses API for ${model}`,
        'Set its type to "openai-responses" in config.json and try again.',
      ];
    case 'bad_key':
      if (cloud && !variable) return [`has no valid credentials for ${CLOUDS[cloud].name}`, CLOUDS[cloud].signIn];
      return ['was refused for its API key', correct(variable ?? 'its apiKeyEnv in config.json')];
    case 'no_permission':
      if (cloud) return [`has no permission to use ${model}`, correct(CLOUDS[cloud].access)];
      return ['has an API key without permission', correct("the key's rights or workspaceId")];
    case 'not_found':
      return ['found no such model or route', correct(`${cloud ? 'its region' : address} or the model ${model}`)];
    case 'not_a_model_api':
      return ['did not reach a model API', correct(address)];
    case 'redirected':
      return ['was redirected, which Hubo never follows', correct(address)];
    case 'bad_request':
      return ['had its request rejected', correct('its settings')];
  }
}
