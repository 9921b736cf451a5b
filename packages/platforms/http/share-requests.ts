/** Shares one request among all who ask for the same key. A failure is not remembered. */
export function shareRequests<Args extends string[], T>(
  load: (...args: Args) => Promise<T>,
  answers = new Map<string, Promise<T>>(),
): (...args: Args) => Promise<T> {
  return (...args) => {
    const key = args.join("\0");
    let answer = answers.get(key);
    if (!answer) {
      answer = load(...args);
      answers.set(key, answer);
      answer.catch(() => answers.delete(key));
    }
    return answer;
  };
}
