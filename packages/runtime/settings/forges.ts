import { ForgeName } from "@riffle/platforms/event";
import { ForgeSettings } from "@riffle/platforms/settings";
import { commaList, type Environment, parseNamed, type SettingNames } from "./parse.ts";

const GITHUB: SettingNames = {
  apiUrl: "GITHUB_API_URL",
  appId: "GITHUB_APP_ID",
  privateKey: "GITHUB_PRIVATE_KEY",
  token: "GITHUB_TOKEN",
  repositories: ["GITHUB_REPOSITORIES", commaList],
  formerAccountIds: ["GITHUB_FORMER_ACCOUNT_IDS", commaList],
};

const GITLAB: SettingNames = {
  url: "GITLAB_URL",
  token: "GITLAB_TOKEN",
  readToken: "GITLAB_READ_TOKEN",
  accountId: "GITLAB_ACCOUNT_ID",
  formerAccountIds: ["GITLAB_FORMER_ACCOUNT_IDS", commaList],
  projects: ["GITLAB_PROJECTS", commaList],
  groups: ["GITLAB_GROUPS", commaList],
  notesPerMinute: ["GITLAB_NOTES_PER_MINUTE", Number],
};

/** A forge counts as configured once any of its credentials is set. */
export function forgeSettings(environment: Environment): ForgeSettings {
  const { GITHUB_APP_ID, GITHUB_PRIVATE_KEY, GITHUB_TOKEN, GITLAB_TOKEN, GITLAB_READ_TOKEN } = environment;
  const { github, gitlab } = ForgeSettings.shape;
  return {
    github:
      GITHUB_APP_ID || GITHUB_PRIVATE_KEY || GITHUB_TOKEN
        ? parseNamed(github, GITHUB, environment)
        : undefined,
    gitlab: GITLAB_TOKEN || GITLAB_READ_TOKEN ? parseNamed(gitlab, GITLAB, environment) : undefined,
  };
}

export function tokenForges(environment: Environment): ForgeName[] {
  const { github, gitlab } = forgeSettings(environment);
  return ForgeName.options.filter((forge) => (forge === "github" ? github && !github.appId : gitlab));
}
