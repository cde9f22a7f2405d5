import picomatch from 'picomatch';

/** As people write them: a folder protects all below it, and a pattern with no slash matches at any depth. */
export function protectionOf(globs: string[]): (path: string) => boolean {
  const bareOf = (glob: string): string => glob.replace(/^\.?\//, '').replace(/\/$/, '') || '**';
  const patterns = globs.flatMap((glob) => {
    const bare = bareOf(glob);
    const anchored = glob.replace(/\/$/, '').includes('/') || !/[*?]/.test(bare) ? bare : `**/${bare}`;
    // Brackets are more often part of a name, as in `app/(auth)/[id]`, than a pattern, so both readings protect.
    const literal = anchored.replace(/[()[\]]/g, '\\$&');
    return [anchored, literal].flatMap((pattern) => [pattern, `${pattern}/**`]);
  });
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  return (path) => matches(path) || globs.some((glob) => `${path}/`.startsWith(`${bareOf(glob)}/`));
}
