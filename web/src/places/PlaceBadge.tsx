import { Box } from "lucide-react";
import "./places.css";

/** Says where something runs, unless that is this machine. In a narrow list, the icon stands alone. */
export function PlaceBadge({ place, short }: { place: string; short?: boolean }) {
  if (!place || place === "host") return null;
  const label = `Runs in ${place}`;
  return (
    <span className={short ? "place" : "place badge"} role="img" aria-label={label} title={label}>
      <Box />
      {!short && <span className="truncate">{place}</span>}
    </span>
  );
}
