import { PermanentError } from "@riffle/engine/errors";
import type { FileLines } from "./descriptor.ts";
import { FORGES } from "./descriptors.ts";
import { ForgeName } from "./event.ts";

export interface ChangeAddress {
  forge: ForgeName;
  path: string;
  number: number;
}

/** The longest match wins, since a project's own path may look like another forge's change. */
function addressIn(pathname: string): ChangeAddress | undefined {
  const found = ForgeName.options.flatMap((forge) => {
    const [, path, number] = FORGES[forge].changePath.pattern.exec(pathname) ?? [];
    return path ? { forge, path, number: Number(number) } : [];
  });
  return found.sort((a, b) => b.path.length - a.path.length)[0];
}

/** For display only: the URL may be on any host, and a server's path prefix counts as part of the path. */
export function describeChangeUrl(text = ""): (ChangeAddress & { origin: string }) | undefined {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) return undefined;
  const { origin, pathname } = new URL(text);
  const address = addressIn(pathname);
  return address && { ...address, origin };
}

/** The URL only picks among the configured forges. It never decides where a token goes. */
export function parseChangeUrl(text: string, settings: Record<string, string | undefined>): ChangeAddress {
  const found = describeChangeUrl(text);
  if (!found) {
    const endings = Object.values(FORGES).map(({ changePath }) => changePath.ending);
    throw new PermanentError(`expected a URL that ends in ${endings.join(" or ")}`);
  }
  const { setting, webUrl } = FORGES[found.forge].address;
  const home = new URL(webUrl(settings[setting] || undefined));
  const prefix = home.pathname.replace(/\/+$/, "");
  const { origin, pathname } = new URL(text);
  const isHome = origin === home.origin && pathname.startsWith(`${prefix}/`);
  const address = isHome ? addressIn(pathname.slice(prefix.length)) : undefined;
  if (address?.forge === found.forge) return address;
  throw new PermanentError(
    `the URL is on ${origin}, but the configured forge is ${home.origin}${prefix}. ` +
      `A token goes only to its own host: set ${setting} and that host's token to use another`,
  );
}

/** Safe as the target of a Markdown link, which a bracket in a file's name would end. */
export function linesUrl(forge: ForgeName, changeUrl: string, place: FileLines): string {
  const path = encodeURIComponent(place.path.toWellFormed())
    .replaceAll("%2F", "/")
    .replace(/[()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return FORGES[forge].linesUrl(changeUrl, { ...place, path, endLine: place.endLine ?? place.line });
}
