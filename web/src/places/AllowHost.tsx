import { useState } from "react";
import { attempt } from "../ui/toast";
import { places } from "./places";

/** Lets a sandbox reach a host that it has refused. */
export function AllowHost({ place, host }: { place: string; host: string }) {
  const [allowed, setAllowed] = useState(false);
  if (allowed) return <span role="status">{`${host} is allowed now.`}</span>;
  return (
    <button
      type="button"
      className="link"
      onClick={() => attempt(places.allow(place, host).then(() => setAllowed(true)))}
    >
      {`Allow ${host}`}
    </button>
  );
}
