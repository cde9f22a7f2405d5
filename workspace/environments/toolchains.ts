import type { Toolchain } from '../../protocol/repository/baseline.ts';
import type { RawPath } from '../../protocol/repository/git.ts';

const MANIFESTS: Record<Toolchain, RegExp> = {
  go: /(^|\/)go\.mod$/,
  cargo: /(^|\/)Cargo\.toml$/,
  maven: /(^|\/)pom\.xml$/,
  gradle: /(^|\/)build\.gradle(\.kts)?$/,
  typescript: /(^|\/)tsconfig[^/]*\.json$/,
};

/** Those that a project with these files uses. */
export function toolchainsOf(paths: RawPath[]): Toolchain[] {
  return (Object.keys(MANIFESTS) as Toolchain[]).filter((name) => paths.some((path) => MANIFESTS[name].test(path)));
}
