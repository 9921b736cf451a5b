// Each setting is declared once, here, in resources.ts or in its forge's descriptor. The parsing, each function's
// environment and secrets on AWS, and docs/settings.md (`npm run reference`) all follow from the declaration.
import { RepositoryName } from "@riffle/engine/policy/central-config";
import { ModelSettings } from "@riffle/models/settings";
import { commaList, FOR_A_GATEWAY, HEADERS, named, SECRET, setting, Text } from "@riffle/platforms/settings";
import * as z from "zod";
import { PolicyAddress } from "./policy-address.ts";

const { shape: model } = ModelSettings;
const Count = z.coerce.number("expected a whole number above 0, in digits alone").int().positive();

const RepositoryGroups = z.preprocess(
  (text) =>
    String(text)
      .split(/[;\n]/)
      .map(commaList)
      .filter(({ length }) => length > 0),
  z.array(z.array(RepositoryName).min(2, "expected two or more names in a group, with commas between them")),
);

function prices(text: string) {
  // An empty place keeps its default, and does not move the prices after it.
  const amounts = text.split(",").map((amount) => (amount.trim() ? Number(amount) : undefined));
  const [input, output, cachedInput, cacheWrite] = amounts;
  return { input, output, cachedInput, cacheWrite };
}

export const MODEL = {
  name: named("RIFFLE_MODEL", model.name, "The model's name"),
  provider: named(
    "RIFFLE_PROVIDER",
    model.provider,
    "`openai` (Chat Completions), `openai-responses`, `anthropic` or `bedrock`",
    { fallback: "`openai`, or `anthropic` if only its key is set" },
  ),
  verifierName: named("RIFFLE_VERIFIER_MODEL", model.verifierName, "A cheaper model for verification", {
    fallback: "`RIFFLE_MODEL`",
  }),
  embeddingName: named("RIFFLE_EMBEDDING_MODEL", model.embeddingName, "Turns on retrieval by meaning"),
  embeddingBaseUrl: named(
    "RIFFLE_EMBEDDING_BASE_URL",
    model.embeddingBaseUrl,
    "An OpenAI-compatible server for embeddings",
    { fallback: "The provider's" },
  ),
  embeddingApiKey: named("RIFFLE_EMBEDDING_API_KEY", model.embeddingApiKey, "That server's key", SECRET),
  embeddingHeaders: named(
    "RIFFLE_EMBEDDING_HEADERS",
    model.embeddingHeaders,
    "That server's extra headers",
    HEADERS,
  ),
  allowedNames: named(
    "RIFFLE_ALLOWED_MODELS",
    model.allowedNames,
    "Other models that a repository may choose; `*` for any",
    { read: commaList },
  ),
  prices: named(
    "RIFFLE_PRICES",
    model.prices,
    "Dollars per million tokens, as `input,output[,cache read[,cache write]]`. Reviews then show their cost, if every model that they call has prices. Embeddings are not priced.",
    { read: prices },
  ),
  verifierPrices: named("RIFFLE_VERIFIER_PRICES", model.verifierPrices, "The verifier's", { read: prices }),
  temperature: named("RIFFLE_TEMPERATURE", model.temperature, "Sent only when set", { read: Number }),
  reasoningEffort: named("RIFFLE_REASONING_EFFORT", model.reasoningEffort, "Sent only when set"),
  maxTokens: named("RIFFLE_MAX_OUTPUT_TOKENS", model.maxTokens, "For one answer", { read: Number }),
  openaiExtensions: named(
    "RIFFLE_OPENAI_EXTENSIONS",
    model.openaiExtensions,
    "`true` also sends OpenAI's cache fields and `store: false` to another host",
    {
      read: (text) => z.stringbool().safeParse(text).data ?? text,
      fallback: "For `api.openai.com`; [breakpoints](models.md#prompt-caching) also where writes are billed",
    },
  ),
};

/** Each provider reads its own key and endpoint, so that no key goes to another provider's host. */
export const MODEL_ACCESS = {
  openai: {
    apiKey: named("OPENAI_API_KEY", model.apiKey, "For both OpenAI providers", SECRET),
    baseUrl: named("OPENAI_BASE_URL", model.baseUrl, "Another server, which may need no key"),
    headers: named("OPENAI_CUSTOM_HEADERS", model.headers, FOR_A_GATEWAY, HEADERS),
  },
  anthropic: {
    apiKey: named("ANTHROPIC_API_KEY", model.apiKey, "For `anthropic`", SECRET),
    baseUrl: named("ANTHROPIC_BASE_URL", model.baseUrl, "Another server, which may need no key"),
    headers: named("ANTHROPIC_CUSTOM_HEADERS", model.headers, FOR_A_GATEWAY, HEADERS),
  },
  bedrock: {
    region: named("RIFFLE_BEDROCK_REGION", model.region, "For `bedrock`", { fallback: "`AWS_REGION`" }),
    apiKey: named("AWS_BEARER_TOKEN_BEDROCK", model.apiKey, "In place of the AWS role or profile", SECRET),
    baseUrl: named("RIFFLE_BEDROCK_URL", model.baseUrl, "A private endpoint"),
    headers: named("RIFFLE_BEDROCK_HEADERS", model.headers, FOR_A_GATEWAY, HEADERS),
  },
};

const WITH_PASSWORD = { ...SECRET, parts: (url: string) => /:([^:@/]+)@/.exec(url)?.slice(1) ?? [] };

/** The `network` package reads these from the process's own environment. */
export const PROXY = {
  HTTPS_PROXY: setting(Text, "The [proxy](operations.md#proxies-and-gateways) for HTTPS", {
    ...WITH_PASSWORD,
    fallback: "`HTTP_PROXY`",
  }),
  HTTP_PROXY: setting(Text, "The proxy for plain HTTP", WITH_PASSWORD),
  NO_PROXY: setting(Text, "Hosts and domains that are reached directly, separated by commas"),
};

export const BudgetSettings = z.object({
  RIFFLE_REVIEW_TOKENS: setting(Count.default(500_000), "Input and output tokens for one review"),
  RIFFLE_REPOSITORY_DAILY_TOKENS: setting(Count.default(10_000_000), "For one repository in a UTC day"),
  RIFFLE_DAILY_TOKENS: setting(Count.default(30_000_000), "For the deployment in a UTC day"),
});
export type BudgetSettings = z.infer<typeof BudgetSettings>;

export const ReviewSettings = BudgetSettings.extend({
  RIFFLE_OUTSIDERS: setting(
    z.enum(["wait", "review"]).default("wait"),
    "`review` also reviews changes by people without write access, unasked",
  ),
  RIFFLE_ALLOW_REDACTION_OFF: setting(z.stringbool().default(false), "Lets a repository turn masking off"),
  RIFFLE_POLICY_REPOSITORY: setting(
    PolicyAddress.optional(),
    "The repository that holds the [central policy](central-policy.md), such as `acme/policy` or `gitlab:acme/policy`. Outside AWS, also a folder such as `./policy`",
  ),
  RIFFLE_RELATED_REPOSITORIES: setting(
    RepositoryGroups.optional(),
    "Groups of [repositories that use one another's code](surroundings.md#other-repositories): `acme/api,acme/web;acme/sdk,acme/cli`",
  ),
  RIFFLE_DEFAULT_CONFIG: setting(Text, "Defaults for every repository, as its configuration's YAML or JSON"),
});

export const CentralSettings = ReviewSettings.pick({ RIFFLE_POLICY_REPOSITORY: true });
export const RelatedSettings = ReviewSettings.pick({ RIFFLE_RELATED_REPOSITORIES: true });

/** What `infra/settings.ts` decides for a deployment, `riffle serve` reads from here. */
export const ServerSettings = z.object({
  RIFFLE_CONCURRENCY: setting(Count.default(8), "Jobs at once, on each queue"),
  RIFFLE_CACHE_DAYS: setting(Count.default(30), "How long a cache entry is kept"),
  RIFFLE_ARTIFACT_DAYS: setting(Count.default(90), "How long a review and a day's budget are kept"),
});
export type ServerSettings = z.infer<typeof ServerSettings>;

/** Read before, or without, the saved settings. */
export const SHELL_ONLY = {
  RIFFLE_DATA_DIR: setting(Text, "One folder for data and cache", {
    fallback: "The user's folders, such as `~/.local/share/riffle` and `~/.cache/riffle`",
  }),
  RIFFLE_DISABLE_GLOBAL_CONFIG: setting(
    Text,
    "`1` makes local reviews ignore your own configuration file. `RIVER_REVIEW_DISABLE_GLOBAL_CONFIG` does the same.",
  ),
  POWERTOOLS_LOG_LEVEL: setting(Text, "`WARN` or `ERROR` logs less", {
    readers: ["ingest", "review", "publish", "sweep"],
    fallback: "`INFO`",
  }),
};
