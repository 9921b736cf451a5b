export interface Fitted<Item> {
  item: Item;
  text: string;
  state: "used" | "truncated" | "omitted";
}

/** Text is masked later, and half a secret would no longer be recognized. Half a character is no use either. */
const CUT_WORD = /[\w+/-]{1,150}$|[\ud800-\udbff]$/;

export function clipAtWord(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength).replace(CUT_WORD, "")}…` : text;
}

/** The longest start of the text that fits, ended at a line where one is near. */
function startOf(text: string, room: number, measure: (text: string) => number): string {
  let start = text;
  for (let size = measure(start); size > room; size = measure(start)) {
    start = start.slice(0, Math.floor((start.length * room) / size));
  }
  const lineEnd = start.lastIndexOf("\n") + 1;
  return lineEnd > start.length / 2 ? start.slice(0, lineEnd) : start.replace(CUT_WORD, "");
}

/** Fills a budget in order. An item that does not fit is cut if `leastCut` of room is left, or else passed over. */
export function fit<Item extends { text: string }>(
  items: readonly Item[],
  {
    budget,
    measure,
    leastCut = Infinity,
  }: { budget: number; measure(text: string): number; leastCut?: number },
): Fitted<Item>[] {
  let room = budget;
  return items.map((item) => {
    const size = measure(item.text);
    if (size <= room) {
      room -= size;
      return { item, text: item.text, state: "used" };
    }
    if (room < leastCut) return { item, text: "", state: "omitted" };
    const text = startOf(item.text, room, measure);
    room = 0;
    return { item, text, state: "truncated" };
  });
}
