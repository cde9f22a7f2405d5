// Replaces each secret in a text with `[REDACTED: <reason>]`, and leaves the rest as it is.

export type Redact = (text: string) => Promise<string>;

interface Secret {
  start: number;
  end: number;
  reason: string;
}
type Scanner = (text: string) => Secret[];

/** Anything shorter is a placeholder, such as the key "none" for a local model, and is an ordinary word in code. */
const SHORTEST_SECRET = 8;

/** `secrets` are exact values, such as the service's own keys. */
export function createRedactor(secrets: string[]): Redact {
  const values = secrets.map((secret) => secret.trim()).filter((secret) => secret.length >= SHORTEST_SECRET);
  const ownScanners = [...values.map(exactValue), namedTokens, urlCredentials, privateKeys];
  let secretlint: Promise<Scanner[]> | undefined;
  return async (text) => {
    secretlint ??= loadSecretlint();
    const scanners = [...ownScanners, ...(await secretlint)];
    return replace(
      text,
      scanners.flatMap((scan) => scan(text)),
    );
  };
}

function replace(text: string, secrets: Secret[]): string {
  let redacted = '';
  let position = 0;
  for (const { start, end, reason } of secrets.sort((a, b) => a.start - b.start)) {
    if (start >= position) redacted += `${text.slice(position, start)}[REDACTED: ${reason}]`;
    position = Math.max(position, end);
  }
  return redacted + text.slice(position);
}

function exactValue(value: string): Scanner {
  return (text) => {
    const found: Secret[] = [];
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      found.push({ start, end: start + value.length, reason: "one of Hubo's own keys" });
    }
    return found;
  };
}

/** The kinds that secretlint lacks. Each pattern ends with the secret, which is its group. */
const TOKENS: Record<string, RegExp> = {
  'a Hubo token': /(hubo_[0-9a-f]{48})/g,
  'GitLab token': /\b(gl(?:pat|dt|rt|ptt)-[\w-]{20,300}(?:\.\w{2}\.\w{9})?)/g,
  'Google key': /\b(AIza[\w-]{35})(?![\w-])/g,
  'Hugging Face token': /\b(hf_[A-Za-z]{34})\b/g,
  'PyPI token': /\b(pypi-AgE[\w-]{50,1000})/g,
  'Stripe key': /\b([rs]k_live_[A-Za-z0-9]{20,250})/g,
  'credentials in a header':
    /authorization["']?[:=] ?["']?(?:bearer|basic|token) ((?=[\w.~+/-]{0,100}\d)[\w.~+/-]{20,4000}={0,2})/gi,
};
/** A placeholder, such as a prefix and a row of x. */
const FILLER = /(.)\1{11}/;

function namedTokens(text: string): Secret[] {
  return Object.entries(TOKENS).flatMap(([reason, pattern]) =>
    [...text.matchAll(pattern)].flatMap(({ 0: match, 1: token = '', index }) => {
      const end = index + match.length;
      return FILLER.test(token) ? [] : { start: end - token.length, end, reason };
    }),
  );
}

const USER_INFO = /:\/\/([^\s/?#:"'`<>\\]{0,256})(?::([^\s/?#"'`<>\\]{1,2048}))?@(?=[\w[])/g;
/** A variable, a template or redaction marker, or a port that is followed by more of a list. */
const NOT_A_PASSWORD = /^[$%]\(?[A-Za-z_]\w*[)%]?$|[{}]|^\[|^%[sv]$|^\d+[,;|)]/;
const PLACEHOLDER_PASSWORD =
  /^(?:(.)\1*|.{0,3}|(?:my|your|the)?[-_]?(?:pass(?:w(?:or)?d)?|secret|token|(?:api[-_]?)?key)\d{0,3})$/i;
const STOCK_PASSWORD = /^(?:postgres|root|admin|guest|test|example|changeme|x-oauth-basic)$/i;
const TOKEN_AS_USER = /^(?=.*\d)(?=.*[a-z])[\w-]{20,}$/i;

function urlCredentials(text: string): Secret[] {
  return [...text.matchAll(USER_INFO)].flatMap(({ 0: match, 1: user = '', 2: password, index }) => {
    const [reason, end] = ['credentials in a URL', index + match.length - '@'.length];
    if (TOKEN_AS_USER.test(user)) return [{ start: index + '://'.length, end, reason }];
    if (!password || [NOT_A_PASSWORD, PLACEHOLDER_PASSWORD, STOCK_PASSWORD].some((pattern) => pattern.test(password)))
      return [];
    return [{ start: end - password.length, end, reason }];
  });
}

const KEY_BLOCK = /(-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----)((?:(?!-----(?:END|BEGIN)).){0,16000})/gs;
const KEY_LINE = /[A-Za-z0-9/][A-Za-z0-9+/=]{59,}/g;

// secretlint knows only a whole, bare key. Here keys also come with line numbers, with diff signs, and cut short.
function privateKeys(text: string): Secret[] {
  return [...text.matchAll(KEY_BLOCK)].flatMap(({ 1: header = '', 2: body = '', index }) => {
    const offset = index + header.length;
    const lines = [...body.matchAll(KEY_LINE)];
    const [first, last] = [lines[0], lines.at(-1)];
    if (!first || !last) return [];
    // A whole key ends in a shorter line.
    const isWhole = text.startsWith('-----END', offset + body.length);
    const lastBreak = Math.max(body.lastIndexOf('\n'), body.lastIndexOf('\\n'));
    const end = Math.max(last.index + last[0].length, isWhole ? lastBreak : 0);
    return [{ start: offset + first.index, end: offset + end, reason: 'private key' }];
  });
}

// The rules that are left out: the comment filter lets a text turn redaction off, `gcp` reads files, and the two above
// do the work of the other three.
const REASONS: Record<string, string> = {
  aws: 'AWS secret key',
  npm: 'npm token',
  slack: 'Slack token',
  sendgrid: 'SendGrid key',
  shopify: 'Shopify key',
  github: 'GitHub token',
  openai: 'OpenAI key',
  anthropic: 'Anthropic key',
  linear: 'Linear key',
  '1password': '1Password token',
};

/** The part of secretlint's rule interface that these rules use. */
interface Rule {
  meta: { id: string };
  create(
    context: { createTranslator(): Translate; report(found: { message: string; range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string; filePath: string }): void };
}
type Translate = (messageId: string, data: Record<string, string>) => string | undefined;

// The rules are called directly, since secretlint's own runner keeps profiling marks of every call for ever.
async function loadSecretlint(): Promise<Scanner[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  // The first value in a message's data is the secret. It is searched for, because the AWS
  // rule's range starts at the key's name.
  const secretOf: Translate = (_, data) => Object.values(data)[0];
  return (rules as unknown as Rule[]).flatMap((rule) => {
    const reason = REASONS[rule.meta.id.replace('@secretlint/secretlint-rule-', '')];
    if (!reason) return [];
    return (content: string) => {
      const found: Secret[] = [];
      const report = ({ message: secret, range }: { message: string; range: [number, number] }) => {
        const start = content.indexOf(secret, range[0]);
        if (!FILLER.test(secret)) found.push({ start, end: start + secret.length, reason });
      };
      rule.create({ createTranslator: () => secretOf, report }, {}).file({ content, filePath: 'text' });
      return found;
    };
  });
}
