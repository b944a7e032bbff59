import { useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Diff } from "../api/review";
import { type Extent, FileCard } from "./FileCard";
import { FileTree } from "./FileTree";
import { isFolder, treeRows } from "./tree";

interface Props {
  session: string;
  turn?: number;
  diff: Diff;
  split: boolean;
  /** On a narrow screen, the tree takes the place of the diff. */
  browsing: boolean;
  onShown: () => void;
}

/** A diff's tree, beside its files in the same order. Only those on screen are rendered. */
export function Files({ session, turn, diff, split, browsing, onShown }: Props) {
  const list = useRef<VirtualizerHandle>(null);
  const [extents, setExtents] = useState(new Map<string, Extent>());
  const [current, setCurrent] = useState<string>();
  const { byPath, rows, files } = useMemo(() => {
    const byPath = new Map(diff.files.map((file) => [file.path, file]));
    const rows = treeRows([...byPath.keys()]);
    return {
      byPath,
      rows,
      files: rows.flatMap((row) => (isFolder(row) ? [] : (byPath.get(row.path) ?? []))),
    };
  }, [diff]);

  const show = (path: string) => {
    list.current?.scrollToIndex(files.findIndex((file) => file.path === path));
    setCurrent(path);
    onShown();
  };
  const track = (offset: number) => {
    const { current: handle } = list;
    if (!handle || offset + handle.viewportSize >= handle.scrollSize - 1) return; // the last few cannot reach the top
    setCurrent(files[handle.findItemIndex(offset + 1)]?.path);
  };

  return (
    <div className={browsing ? "files browsing" : "files"}>
      <FileTree rows={rows} files={byPath} current={current ?? files[0]?.path} show={show} />
      <section className="file-list" aria-label="Diff">
        <Virtualizer ref={list} data={files} bufferSize={800} onScroll={track}>
          {(file) => (
            <div key={file.path} className="file-slot">
              <FileCard
                {...{ session, turn, file, split }}
                version={diff.from + diff.to}
                extent={extents.get(file.path) ?? "hunks"}
                setExtent={(extent) => setExtents(new Map(extents).set(file.path, extent))}
              />
            </div>
          )}
        </Virtualizer>
      </section>
    </div>
  );
}
