import { useEffect } from "react";
import { type Key, unstable_serialize, useSWRConfig } from "swr";

const users = new Map<string, number>();

/** Drops a large answer from the cache once nothing shows it. The cache itself would keep it all day. */
export function useForgetting(key: Key) {
  const { cache } = useSWRConfig();
  const name = unstable_serialize(key);
  useEffect(() => {
    users.set(name, (users.get(name) ?? 0) + 1);
    return () => {
      const left = (users.get(name) ?? 0) - 1;
      if (left > 0) return void users.set(name, left);
      users.delete(name);
      cache.delete(name);
    };
  }, [cache, name]);
}
