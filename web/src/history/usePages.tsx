import useSWRInfinite from "swr/infinite";
import { Button } from "../ui/Button";

const PAGE = 50;
/** No stream tells of a conversation in a terminal, or of the index catching up. A hidden tab does not ask. */
const POLL_MS = 4000;

/** A list that is fetched a page at a time. `more` is the button for the next, while there is one. */
export function usePages<Q extends object, T>(
  name: string,
  query: Q,
  fetchPage: (query: Q & { limit: number; offset: number }) => Promise<T[]>,
  keyOf: (item: T) => string,
) {
  const { data, error, setSize, isValidating, mutate } = useSWRInfinite(
    (page) => [name, { ...query, limit: PAGE, offset: page * PAGE }] as const,
    ([, asked]) => fetchPage(asked),
    {
      keepPreviousData: true,
      revalidateOnFocus: true,
      revalidateOnMount: true,
      dedupingInterval: 0,
      refreshInterval: POLL_MS,
    },
  );
  // What is new since the first page has pushed its last items onto the next.
  const items = data && [...new Map(data.flat().map((item) => [keyOf(item), item])).values()];
  const more = data?.at(-1)?.length === PAGE && (
    <Button className="show-more" onClick={() => setSize(data.length + 1)}>
      Show more
    </Button>
  );
  return { items, error, more, busy: isValidating, refresh: mutate };
}
