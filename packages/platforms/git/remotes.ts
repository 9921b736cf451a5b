import { type Git, splitFields, tryGit } from "./process.ts";

export interface Remote {
  name: string;
  /** `owner/name`, or `group/subgroup/name`. */
  path: string;
  /** The repository's web page. Absent when the host is no domain name, such as an SSH alias. */
  url: string | undefined;
}

const URL_FORM = /^[\w+]+:\/\/(?:[^@/]*@)?([^/]+?)(?::\d*)?\/(.+?)(?:\.git)?\/?$/;
/** Such as `git@host:owner/name`. One letter before the colon is a Windows drive. */
const SCP_FORM = /^(?:[^@/]+@)?([^/:]{2,}):(?!\/\/)\/?(.+?)(?:\.git)?\/?$/;
const DOMAIN = /^[\w-]+(?:\.[\w-]+)+$/;

/** The remotes that are on a server: `upstream`, then `origin`, then the others. */
export async function readRemotes(git: Git): Promise<Remote[]> {
  const listing = await tryGit(git, ["config", "--get-regexp", "^remote\\..*\\.url$"]);
  const remotes = splitFields(listing ?? "", "\n").flatMap((line) => {
    const [, name = "", address = ""] = /^remote\.(.+?)\.url (.*)/.exec(line) ?? [];
    const [, host = "", path] = URL_FORM.exec(address) ?? SCP_FORM.exec(address) ?? [];
    return path ? { name, path, url: DOMAIN.test(host) ? `https://${host}/${path}` : undefined } : [];
  });
  const rank = ({ name }: Remote) => ["origin", "upstream"].indexOf(name);
  return remotes.sort((a, b) => rank(b) - rank(a));
}
