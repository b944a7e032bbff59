import { immutableJSONPatch, type JSONPatchOperation, parseJSONPointer } from "immutable-json-patch";

type Collection = Record<string, unknown>;

/**
 * A document of collections that patches are applied to. What `read` gave never changes, and what
 * no patch touched stays the same object. An operation costs as much as the member that it
 * addresses: a collection is copied once between reads, not once for each word that streams in.
 */
export class Replica<T> {
  private doc: Record<string, Collection> = {};
  /** The collections that no reader has seen, and that can be changed in place. */
  private unread = new Set<string>();

  apply(operation: JSONPatchOperation) {
    const [name = "", key] = parseJSONPointer(operation.path);
    const collection = this.doc[name];
    if (key === undefined || !collection || Array.isArray(collection) || "from" in operation) {
      this.doc = immutableJSONPatch(this.doc, [operation]);
      return;
    }

    const member = Object.hasOwn(collection, key) ? { [key]: collection[key] } : {};
    const patched =
      immutableJSONPatch<typeof this.doc, typeof this.doc>({ [name]: member }, [operation])[name] ?? {};
    const own = this.unread.has(name) ? collection : { ...collection };
    if (Object.hasOwn(patched, key)) own[key] = patched[key];
    else delete own[key];
    this.doc = { ...this.doc, [name]: own };
    this.unread.add(name);
  }

  read(): T {
    this.unread.clear();
    return this.doc as T;
  }
}
