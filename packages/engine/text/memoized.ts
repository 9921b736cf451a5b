interface Memory<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** Computes each key's value once. Give it a `WeakMap` when the keys are objects that come and go. */
export function memoized<K, V>(compute: (key: K) => V, memory: Memory<K, V> = new Map()): (key: K) => V {
  return (key) => {
    const value = memory.get(key) ?? compute(key);
    memory.set(key, value);
    return value;
  };
}
