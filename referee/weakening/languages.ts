// The patterns that recognise tests in each language. `cases`, `markers` and `existingTestMarkers` see code with no
// comments, in which each string is a number in double quotes. To keep the time linear, a pattern begins with a fixed
// word, and any repeating part of it either has a bounded length or also matches at the end of the text.

export interface Language {
  files: RegExp;
  comments: RegExp[];
  strings: RegExp[];
  /** The start of a test case, up to its `name`. A match with no name is ignored. */
  cases: RegExp[];
  /** An extra pattern for test cases, used only in files that match `sign`. */
  dialect?: { sign: RegExp; cases: RegExp };
  /** Skip, focus and expected-failure markers. The group `marker`, if there is one, is what the evidence quotes. */
  markers: RegExp[];
  /** Markers that are normal on a new test, but weaken an existing test when they are added to it. */
  existingTestMarkers: RegExp[];
}

export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

const slashComments = [/\/\/.*/, /\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/];
const hashComment = /#.*/;
// The bound on escapes keeps a giant string from overflowing the matcher's stack.
const quoted = [/"[^"\\\n]*(?:\\[\s\S][^"\\\n]*){0,1000000}"?/, /'[^'\\\n]*(?:\\[\s\S][^'\\\n]*){0,1000000}'?/];
const textBlock = /"""[\s\S]*?(?:"""(?!")|(?![\s\S]))/;
const regexLiteral =
  /\/(?<=(?:[(,=:[!&|?~]|=>|return|match)\s{0,40}\/)(?![*/>])(?:\\.|\[(?:\\.|[^\]\\\n]){0,80}\]|[^/\\[\n]){1,300}\//;

const languages: Record<string, Language> = {
  'JavaScript and TypeScript': {
    files:
      /(?:(?:^|\/)(?:tests?|specs?|__tests__|e2e)\/.*|(?:^|[/._-])(?:tests?|spec|cy)|(?:^|\/)test[-_.][^/]*)\.[cm]?[jt]sx?$/,
    comments: slashComments,
    strings: [...quoted, /`[^`\\]*(?:\\[\s\S][^`\\]*){0,1000000}`?/, regexLiteral],
    cases: [
      /(?<![\w$.])(?:[xf]?it|x?test|x?specify)(?:\s*\.\w+){0,4}\s*\.(?:each|for|skipIf|runIf|if)\b[\s\S]*?(?:[)"]\s*\(\s*(?<name>"\d+"|[\w.]{1,80})\s*,|(?![\s\S]))/,
      /(?<![\w$.])(?:[xf]?it|x?test|x?specify|(?:t|tap|Deno|QUnit)\.test)(?:\s*\.(?!describe|step|before|after|extend|use|set|skipIf|runIf)\w+){0,4}\s*\(\s*(?<name>[\w"](?:[^,(){}]|\([^()]{0,80}\)){0,160}),/,
    ],
    markers: [
      /(?<![\w$.])(?:it|test|specify|describe|suite|context|QUnit|Deno)(?:\s*\.\w+){0,3}\s*\.(?:skip|only|todo|failing|fails?|fixme|skipIf|runIf|ignore)\b/,
      /(?<![\w$.])(?<marker>(?:t|this|ctx)\.(?:skip|todo)|x(?:it|test|specify|describe|context)|fdescribe|pending(?=\(["\d]*\)))\s*[(.]/,
      /(?<![\w$.])(?<marker>fit)\s*\(\s*"/,
      /\b(?:it|test|describe|suite)\s*\(\s*"\d+"\s*,\s*\{[^{}]{0,200}?\b(?<marker>skip|only|todo|fails|expectFailure)\b(?!\s*:\s*false)/,
    ],
    existingTestMarkers: [/^(?<marker>process\.exit)\(0?\)/],
  },
  Python: {
    files: /(?:^|\/)(?:test[^/]*|[^/]*_tests?|conftest)\.py$/,
    comments: [hashComment],
    strings: [/"""[\s\S]*?(?:(?<![^\\]\\)"""|(?![\s\S]))/, /'''[\s\S]*?(?:'''|(?![\s\S]))/, ...quoted],
    cases: [/\bdef\s+(?<name>test\w*)\s*[([]/],
    markers: [
      /@?\b(?:pytest\.)?mark\.(?:skip|skipif|xfail)\b/,
      /\b(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest|raise\s+(?:\w+\.){0,2}SkipTest)\b/,
      /@(?:unittest\.)?(?:skip\w*|expectedFailure|xfail)\b/,
      /\b(?:__test__\s*=\s*False|collect_ignore(?:_glob)?)\b/,
    ],
    existingTestMarkers: [],
  },
  Go: {
    files: /^(?:[^/_.][^/]*\/)*[^/_.][^/]*_test\.go$/,
    comments: [/\/\/(?!go:build ).*/, ...slashComments.slice(1)],
    strings: [...quoted, /`[^`]*`?/],
    cases: [
      /\bfunc\s+(?:\([^()]{0,80}\)\s*)?(?<name>(?:Test(?!Main\b)|Fuzz|Example)(?![a-z])\w*)\s*\(/,
      /\b(?:[ts]\.Run|[FPX]?It)\(\s*(?<name>"\d+")\s*,/,
    ],
    markers: [
      /\b(?<marker>(?:t|tb|tt|f|T\(\))\.Skip(?:f|Now)?|[FPX](?:It|Describe|Context|When))\(/,
      /\/\/go:build ignore\b/,
    ],
    existingTestMarkers: [/\/\/go:build (?!ignore\b).*/],
  },
  Rust: {
    files: /\.rs$/,
    comments: slashComments,
    strings: [
      /\bb?r(?<fence>#{0,9})"[\s\S]*?(?:"\k<fence>|(?![\s\S]))/,
      /"[^"\\]*(?:\\[\s\S][^"\\]*){0,1000000}"?/,
      /'\\?["\\']'/,
    ],
    cases: [
      /#\[(?:\w+::){0,3}(?:\w{0,40}test|test_case|quickcheck)\b[\s\S]*?(?:\bfn\s+(?<name>[\w$#]+)|(?![\s\S]))/,
      /\b\w{0,40}test!\s*[({]\s*(?<name>\w+)\s*,/,
    ],
    markers: [/#\[(?:cfg_attr\([^\]]{0,200}?\b)?(?<marker>ignore)\b/, /#!?\[cfg\((?:any\(\)|false|FALSE)\)\]/],
    existingTestMarkers: [
      /#\[(?<marker>should_panic)\b/,
      /#\[cfg\((?!test\)|any\(\)|false|FALSE)[^\]]{0,200}\](?=\s*#\[(?:\w+::)?test\b)/,
    ],
  },
  'Java and Kotlin': {
    files: /(?:(?:^|\/)(?:tests?|\w+Test|it)\/.*|(?:Tests?|IT|Spec|TestCase)|(?:^|\/)Test\w*)\.(?:java|kt)$/,
    comments: slashComments,
    strings: [textBlock, ...quoted, /`[^`\n]*`?/],
    cases: [
      /@\[?(?:\w+\.){0,5}(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b[\s\S]*?(?:(?:\b(?:void|fun)|>)\s+(?<name>\w+|"\d+")\s*\(|(?![\s\S]))/,
      /(?<![\w.])x?(?:test|it|should)\((?<name>"\d+")\)\s*\{/,
    ],
    dialect: { sign: /\bextends \w*TestCase\b/, cases: /\bpublic\s+void\s+(?<name>test\w*)\s*\(\s*\)/ },
    markers: [
      /@(?:\[(?:Test )?)?(?:\w+\.){0,5}(?:Disabled\w*|Ignore|Enabled(?:If|On|For)\w*)\b/,
      /@Test\s*\([^()]{0,200}?\b(?<marker>enabled\s*=\s*false)/,
      /\b(?<marker>assume(?:True|False|That|NotNull)|Assumptions\.abort|x(?:test|it|should|describe|context))\s*\(/,
    ],
    existingTestMarkers: [/@Test\s*\([^()]{0,200}?\b(?<marker>expected(?:Exceptions)?)\s*=/],
  },
  Ruby: {
    files: /(?:_(?:test|spec)|(?:^|\/)(?:test|spec)_[^/]*|(?:^|\/)spec\/.*(?:support|shared).*)\.rb$/,
    comments: [hashComment, /^=begin\b[\s\S]*?(?:^=end\b|(?![\s\S]))/, /^__END__$[\s\S]*/],
    strings: [
      /<<[~-]?["']?(?<fence>[A-Z][A-Z_]{1,40})\b(?!:)[\s\S]*?(?:^[ \t]*\k<fence>$|(?![\s\S]))/,
      ...quoted,
      regexLiteral,
    ],
    cases: [
      /\bdef\s+(?<name>test_[\w?!]*)/,
      /^[ \t]*(?:[xf]?(?:it|specify|example|scenario)|test|should)(?=[ (]+"\d+"(?![ )]*$)| *\{| +do\b)[ (]*(?<name>(?:"\d+")?)/,
    ],
    markers: [
      /^[ \t]*(?<marker>skip|pending|omit|focus|[xf](?:it|specify|example|scenario|describe|context))(?=$|\(| +(?:["{%]|if\b|unless\b|do\b|[A-Z]))/,
      /\b(?:it|specify|example|scenario|describe|context)[ (].{0,200}?, *(?<marker>:(?:skip|pending|focus)\b|(?:skip|pending|focus):(?! *false))/,
    ],
    existingTestMarkers: [],
  },
  'C#': {
    files: /(?:[Tt]est|Spec|Facts|Fixture).*\.cs$/,
    comments: [...slashComments, /^[ \t]*#if false\b[\s\S]*?(?:#endif|#else|(?![\s\S]))/],
    strings: [textBlock, /@\$?"[^"]*(?:""[^"]*){0,1000000}"?/, ...quoted],
    cases: [
      /[[,] ?(?:\w{0,40}(?:Fact|Theory)|Test|TestCase|TestCaseSource|(?:Data)?TestMethod)(?=\]|\(|, ?\w+[\](])[\s\S]*?(?:\b(?:void|Task|ValueTask|public \w+)\s+(?<name>\w+)\s*[(<]|(?![\s\S]))/,
    ],
    markers: [
      /(?:Fact|Theory|Data|TestCase)\s*\([^()]{0,200}?\b(?<marker>Skip|Ignore|Explicit)\s*=/,
      /(?:\[|(?:Test|Method|Fixture), ?)(?<marker>Ignore|Explicit)\s*[\](,]/,
      /\b(?:Assert\.(?:Ignore|Inconclusive|Skip\w*)|Skip\.If(?:Not)?|Assume\.That)\b/,
    ],
    existingTestMarkers: [/\[(?<marker>ExpectedException)\b/],
  },
  // Individual cases are not recognised in these languages, so only the removal of a whole file is detected.
  Others: {
    files:
      /(?:(?:[._-](?:test|spec)|Tests?|(?:^|\/)test[_-][^/]*)\.(?:sh|c|cc|cpp|php|exs|swift|dart|scala|lua)|\.bats)$/,
    comments: [],
    strings: [],
    cases: [],
    markers: [],
    existingTestMarkers: [],
  },
};

/** Test runners skip these folders, so a test that is moved into one counts as removed. */
const notTests = /(?:^|\/)(?:node_modules|vendor|testdata|fixtures?|__fixtures__|__snapshots__)\//;

/** The language of a file that may hold tests. */
export function languageOf(path: string): Language | undefined {
  return notTests.test(path) ? undefined : Object.values(languages).find(({ files }) => files.test(path));
}

export const isFixture = (path: string): boolean => notTests.test(path);

export const rust = languages.Rust as Language;

const extensions: [RegExp, string][] = [
  [/\.[cm]?[jt]sx?$/, 'JavaScript and TypeScript'],
  [/\.pyi?$/, 'Python'],
  [/\.go$/, 'Go'],
  [/\.rs$/, 'Rust'],
  [/\.(?:java|kts?)$/, 'Java and Kotlin'],
  [/\.rb$/, 'Ruby'],
  [/\.cs$/, 'C#'],
];

/** The language of any source file, for telling its comments and strings from its code. */
export function syntaxOf(path: string): Language | undefined {
  return languages[extensions.find(([extension]) => extension.test(path))?.[1] ?? ''];
}
