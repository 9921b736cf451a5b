import { matchAt, type SecretMatch } from "./category.ts";
import { type Literal, readAt, stringAt } from "./literals.ts";
import { Bar, type SecretName } from "./names.ts";
import { isSecretValue } from "./values.ts";

/** Reads the secrets after a word that announces them. `at` is where that word ends. */
type Reader = (text: string, at: number) => Literal[];

/** The last group of `pattern` that matched is the secret, less its quotes. */
function following(pattern: string, bar: number = Bar.any): Reader {
  const compiled = new RegExp(pattern, "yd");
  return (text, at) => {
    const [start, end] = readAt(compiled, text, at)?.indices?.slice(1).findLast(Boolean) ?? [];
    if (start === undefined) return [];
    const { value, start: inside } = stringAt(text, start) ?? { value: text.slice(start, end), start };
    return [{ value, start: inside, bar }];
  };
}

/** The rest of a command, over continued lines, and one of its words. */
const ARGUMENTS = String.raw`(?=\s)(?:[^\n|;&\\]|\\\r?\n|\\.){0,300}?\s`;
const WORD = String.raw`(["'][^\n]|[^\s"'\x60;|&\\-][^\s"'\x60;|\\]{0,200})`;
const option = (flags: string) => following(`${ARGUMENTS}(?:${flags})${WORD}`);
const USER_AND_PASSWORD = String.raw`(?:"[^\s:"]{0,80}:([^"\n]{1,200})"|'[^\s:']{0,80}:([^'\n]{1,200})'|[^\s:"']{0,80}:(?!//)${WORD})`;

const ARGUMENT = /(?:[^,()"'`\n]|\([^()\n]{0,80}\)|"[^"\n]{0,200}"|'[^'\n]{0,200}'){1,200},\s{0,80}/.source;
/** The argument at this zero-based position, if it is a string. */
const argument = (position: number, bar?: number) =>
  following(String.raw`\s{0,80}(?:${ARGUMENT}){${position}}(?:\[\]byte\(|Some\(|[b@])?(["'\x60])`, bar);

const DATA_BLOCK = /^([ \t]*)(?:data|stringData):[ \t]*\r?\n((?:\1[ \t]+.*\n?|[ \t]*\r?\n){1,200})/gm;
const DATA_ENTRY = /^[ \t]+[\w.-]+:[ \t]+["']?([^\s"'|>][^\s"']*)["']?[ \t]*\r?$/dgm;
const NEXT_MANIFEST = /^ *(?:---|```)/m;
const MAX_MANIFEST = 8000;

/** Every value of a Kubernetes Secret, whose keys may have any name and may stand above its `kind`. */
const manifestValues: Reader = (text, at) => {
  if (!/^\r?\n|^$/.test(text.slice(at, at + 2))) return [];
  const above =
    text
      .slice(Math.max(0, at - MAX_MANIFEST), at)
      .split(NEXT_MANIFEST)
      .at(-1) ?? "";
  const from = /kind: .*\r?\n/.test(above) ? at : at - above.length;
  const below = text
    .slice(at, at + MAX_MANIFEST)
    .split(NEXT_MANIFEST, 1)[0]
    ?.split("kind: ", 1)[0];
  const manifest = text.slice(from, at) + below;
  return [...manifest.matchAll(DATA_BLOCK)].flatMap(({ 0: block, index }) =>
    [...block.matchAll(DATA_ENTRY)].map((entry) => ({
      value: entry[1] ?? "",
      start: from + index + (entry.indices?.[1]?.[0] ?? 0),
      bar: Bar.any,
    })),
  );
};

/** What stands right before the word: `user:secret` before `@tcp(`. */
function preceding(pattern: RegExp): Reader {
  const compiled = new RegExp(pattern, "d");
  return (text, at) => {
    const from = Math.max(0, at - 200);
    const [start, end] = compiled.exec(text.slice(from, at))?.indices?.[1] ?? [];
    if (start === undefined || end === undefined) return [];
    return [{ value: text.slice(from + start, from + end), start: from + start, bar: Bar.any }];
  };
}

/** Programs that take a password after an option of one letter. */
const COMMANDS: [names: string, read: Reader][] = [
  ["curl", following(`${ARGUMENTS}(?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])${USER_AND_PASSWORD}`)],
  ["mysql mysqldump mysqladmin mariadb", option("-p")],
  ["sshpass", following(` -p ?${WORD}`)],
  ["mongo mongosh mongodump mongorestore", option("-p ")],
  ["login", following(`(?<=(?:docker|podman|az|oc|cf|registry) login)${ARGUMENTS}-p ${WORD}`)],
  ["sqlcmd bcp mosquitto_pub mosquitto_sub ipmitool zip unzip", option("-P ?")],
  ["smbclient", following(String.raw`${ARGUMENTS}-U ?["']?[^\s%]{1,80}%${WORD}`)],
  ["lftp", following(String.raw`${ARGUMENTS}-u ["']?[^\s,]{1,80},${WORD}`)],
  ["7z 7za", option("-p")],
  ["redis-cli", option("-a ")],
  ["ssh-keygen", option("-[NP] ")],
  ["useradd usermod", option("-p ")],
  ["http https xh", following(`${ARGUMENTS}-a ${USER_AND_PASSWORD}`)],
  ["ldapsearch ldapadd ldapmodify", option("-w ")],
  [
    "htpasswd",
    following(String.raw` -[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:\S{1,200} ){1,2}${WORD}(?![\w]| [\w"'])`),
  ],
  ["openssl", following(`${ARGUMENTS}(?:-k |pass:)${WORD}`)],
];

/** Functions of well-known libraries, by the position of the secret among their arguments. */
const CALLS: [names: string, read: Reader][] = [
  ["hmac.new HMAC256 HMAC512 SignedString SecretKeySpec Fernet cookieParser NewCookieStore", argument(0)],
  [
    "btoa b64encode base64_encode encodeToString",
    following(String.raw`b?["'][\w.@-]{1,80}:([^\s"']{1,200})["']`),
  ],
  ["create_superuser create_user", argument(2)],
  ["bcrypt.hash bcrypt.hashSync hashpw password_hash Hash::make", argument(0)],
  ["Login authenticate signIn", argument(1, Bar.mixed)],
  ["login signInWithEmailAndPassword createUserWithEmailAndPassword", argument(1)],
  ["auth BasicAuth basicAuth basic_auth SetBasicAuth setBasicAuth HTTPBasicAuth HTTPDigestAuth", argument(1)],
  ["Credentials.basic UserPassword NetworkCredential PasswordAuthentication PlainCredentials", argument(1)],
  ["UsernamePasswordCredentials UsernamePasswordAuthenticationToken WiFi.begin createHmac", argument(1)],
  [
    "BasicAWSCredentials AwsBasicCredentials.create NewStaticCredentials NewStaticCredentialsProvider",
    argument(1),
  ],
  ["jwt.sign jwt.verify jwt.encode jwt.decode JWT.encode JWT.decode JWT::encode", argument(1)],
  ["connect Connect", argument(2, Bar.generated)],
  [
    "getConnection mysqli mysqli_connect mysql_connect PDO Sequelize PlainAuth ldap_bind ftp_login hash_hmac",
    argument(2),
  ],
];

function byName(table: typeof CALLS) {
  const readers = new Map(table.flatMap(([names, read]) => names.split(" ").map((name) => [name, read])));
  return { readers, names: [...readers.keys()].join("|").replaceAll(".", "\\.") };
}

// Both look for a rare mark and then back for the name, which is several times faster than looking for every name.
const [commands, calls] = [byName(COMMANDS), byName(CALLS)];
const FLAG = /-(?:[pPawkN]|[a-zA-Z]{0,5}[uUb]|-user|-proxy-user)/y;
const COMMAND = new RegExp(String.raw`(?<![\w.])(?:${commands.names})\b`, "g");
const CALL = new RegExp(String.raw`\((?<=\b(${calls.names})(?: ?= ?)?\()`, "g");
const MAX_COMMAND = 320;

function* inCommands(text: string): Iterable<Literal> {
  let searched = 0;
  for (let at = text.indexOf("-"); at >= 0; at = text.indexOf("-", at + 1)) {
    if (text[at - 1] !== " " || !readAt(FLAG, text, at)) continue;
    const from = Math.max(searched, at - MAX_COMMAND);
    for (const { 0: name, index } of text.slice(from, at).matchAll(COMMAND))
      yield* commands.readers.get(name)?.(text, from + index + name.length) ?? [];
    searched = at;
  }
}

function* inCalls(text: string): Iterable<Literal> {
  for (const { 1: name = "", index } of text.matchAll(CALL))
    yield* calls.readers.get(name)?.(text, index + 1) ?? [];
}

/** Formats in which a password follows, or precedes, a fixed text. */
const FORMATS: [marks: string[], read: Reader][] = [
  [["qctl add_user ", "qctl change_password "], following(String.raw`\S{1,80} ${WORD}`)],
  [
    ["| chpasswd", "|chpasswd", "| sudo chpasswd"],
    preceding(/echo ["']?[\w.-]+:([^\s"']+)["']? ?\|[a-z ]+$/),
  ],
  [["| sudo -S"], preceding(/echo ["']?([^\s"']+)["']? \| sudo -S$/)],
  [["signtool"], following(`(?:\\.exe"?)?${ARGUMENTS}/p ${WORD}`)],
  [[" /user:"], following(String.raw`\S{1,80} (?!/)${WORD}`)],
  [["stats auth "], following(USER_AND_PASSWORD)],
  [["PASSWORD FOR "], following(String.raw`\S{1,200} = (?:PASSWORD\()?(')`)],
  [['".toCharArray()'], preceding(/, "([^\s"]+)"\.toCharArray\(\)$/)],
  [["-SecureString "], following(`(?:-String )?(["'])`)],
  // .pgpass
  [["5432:"], following(String.raw`[\w*-]{1,64}:[\w*-]{1,64}:([^\s"']{1,200})`)],
  [["IDENTIFIED "], following(String.raw`(?:WITH \w{1,40} )?BY (["']|\w{1,100})`)],
  [["identified "], following(String.raw`(?:with \w{1,40} )?by '([^'\n]{1,200})'`)],
  [["@tcp("], preceding(/[\w.-](?<!<REDACTED):([^\s"'`:]+)@tcp\($/)],
  [["jdbc:oracle:"], following(String.raw`\w{1,8}:\w{1,40}/([^\s@"']{1,100})@`)],
  [["&sig="], following(String.raw`([\w%+/=]{20,200})`, Bar.generated)],
  [["kind: Secret"], manifestValues],
];

const formats = new Map(FORMATS.flatMap(([marks, read]) => marks.map((mark) => [mark, read])));
const MARK = new RegExp([...formats.keys()].map((mark) => mark.replace(/[|.()]/g, "\\$&")).join("|"), "g");

function* inFormats(text: string): Iterable<Literal> {
  for (const { 0: mark, index } of text.matchAll(MARK))
    yield* formats.get(mark)?.(text, index + mark.length) ?? [];
}

const PASSWORD: SecretName = { words: "password", bar: Bar.any, isPassword: true };

/** Passwords that only their position gives away, as in `curl -u admin:…`. */
export function placedSecrets(text: string): SecretMatch[] {
  return [...inCommands(text), ...inCalls(text), ...inFormats(text)]
    .filter(({ value, bar }) => isSecretValue(value, PASSWORD, bar))
    .map(({ value, start, bar }) => ({
      ...matchAt("envAssignment", value, start),
      isBound: bar === Bar.any,
    }));
}
