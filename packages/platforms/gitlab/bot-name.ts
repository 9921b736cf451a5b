/** Notes and webhooks do not mark bots, but GitLab itself names the users behind access tokens. */
export function isBotName(username: string): boolean {
  return /^((project|group)_\d+_bot|service_account_)/.test(username);
}
