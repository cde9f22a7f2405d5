// A real browser for the page's tests and benchmark: the one that is here, or else one that is installed for them.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MACOS_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export function launchBrowser(): Promise<Browser> {
  const executablePath = process.env.HUBO_TEST_BROWSER || findBrowser() || installBrowser();
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

function findBrowser(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return [...onPath, MACOS_CHROME, chromium.executablePath()].find((path) => existsSync(path));
}

/** A bare Debian container lacks the libraries that Playwright's download needs, so there it takes the package. */
function installBrowser(): string {
  const isDebian = existsSync('/etc/os-release') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));
  const command =
    isDebian && process.getuid?.() === 0
      ? 'apt-get update && apt-get -o DPkg::Lock::Timeout=120 install --yes --no-install-recommends chromium'
      : 'npx playwright-core install --no-shell chromium';
  console.error(`No browser was found, so one is being installed: ${command}`);
  execFileSync('sh', ['-c', command], { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: 'pipe' });
  const installed = findBrowser();
  if (!installed) throw new Error('No browser was found. Set HUBO_TEST_BROWSER to the path of Chromium or Chrome.');
  return installed;
}
