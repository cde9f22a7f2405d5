// GitHub's REST API, through the user's `gh`, which knows their login and which repository a clone belongs to.

import { capture, git } from './programs.ts';

export class GitHubRepository {
  private constructor(
    private readonly cwd: string,
    private readonly host: string,
    /** Such as `octocat/hello`. */
    readonly fullName: string,
  ) {}

  /** The one that `gh` takes for this clone. For a fork, as a rule, that is its upstream. */
  static ofClone(root: string): GitHubRepository {
    return GitHubRepository.at(JSON.parse(capture('gh', root, ['repo', 'view', '--json', 'url'])).url);
  }

  /** `url` is the web address of the repository, or of something in it. */
  static at(url: string): GitHubRepository {
    const { host, pathname } = new URL(url);
    return new GitHubRepository(process.cwd(), host, pathname.split('/').slice(1, 3).join('/'));
  }

  get<T>(path: string): T {
    return JSON.parse(this.call(path, []));
  }

  /** Every page of a list. */
  list<T>(path: string): T[] {
    const lines = this.call(path, ['--paginate', '--jq', '.[] | tojson']).split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  send<T>(method: 'POST' | 'PATCH', path: string, body: object): T {
    return JSON.parse(this.call(path, ['--method', method, '--input', '-'], JSON.stringify(body)));
  }

  /** The name of the clone's remote for this repository. */
  remoteIn(root: string): string | undefined {
    const remotes = git(root, ['remote']).split('\n').filter(Boolean);
    return remotes.find(
      (name) => fullNameOf(git(root, ['remote', 'get-url', name]))?.toLowerCase() === this.fullName.toLowerCase(),
    );
  }

  private call(path: string, options: string[], input?: string): string {
    return capture(
      'gh',
      this.cwd,
      ['api', '--hostname', this.host, `repos/${this.fullName}${path}`, ...options],
      input,
    );
  }
}

export function fullNameOf(remoteUrl: string): string | undefined {
  return /([^/:]+\/[^/]+?)(?:\.git)?\/?$/.exec(remoteUrl)?.[1];
}
