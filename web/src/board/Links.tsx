import { useLayoutEffect, useRef, useState } from "react";

/** `to` waits for `from`. */
export interface Link {
  from: string;
  to: string;
  tone: "" | "stuck" | "lit";
}

interface Box {
  left: number;
  right: number;
  y: number;
}

type Point = [x: number, y: number];

/** A line ends this far below a card's top, beside its title. */
const INSET = 17;

/** Draws arrows between the elements of its parent that have a data-task. The cards say the same in words. */
export function Links({ links }: { links: Link[] }) {
  const svg = useRef<SVGSVGElement>(null);
  const [boxes, setBoxes] = useState<Record<string, Box>>({});

  // After each render, since a card can move without any size changing.
  useLayoutEffect(() => {
    const parent = svg.current?.parentElement;
    if (!parent) return;
    const cards = [...parent.querySelectorAll<HTMLElement>("[data-task]")];
    const measure = () => {
      const now = Object.fromEntries(cards.map((card) => [card.dataset.task, boxOf(card)]));
      setBoxes((was) => (JSON.stringify(was) === JSON.stringify(now) ? was : now));
    };
    const observer = new ResizeObserver(measure);
    for (const card of cards) observer.observe(card);
    measure();
    return () => observer.disconnect();
  });

  const top = Math.min(...Object.values(boxes).map(({ y }) => y)) - INSET - 5;
  const targets = [...new Set(links.map(({ to }) => to))];
  return (
    <svg ref={svg} className="links" aria-hidden="true">
      {links.map(({ from, to, tone }) => {
        const lane = 8 + 4 * (targets.indexOf(to) % 3); // so that the lines to neighbours do not merge
        const [a, b] = [boxes[from], boxes[to]];
        return (
          a &&
          b && (
            <path
              key={`${from} ${to}`}
              className={tone}
              data-link={`${from} ${to}`}
              d={arrow(route(a, b, top, lane))}
            />
          )
        );
      })}
    </svg>
  );
}

const boxOf = ({ offsetLeft, offsetTop, offsetWidth }: HTMLElement): Box => ({
  left: offsetLeft,
  right: offsetLeft + offsetWidth,
  y: offsetTop + INSET,
});

/** No line passes behind a card, where it would seem to be that card's. So one that skips a column goes over its top. */
function route(from: Box, to: Box, top: number, lane: number): Point[] {
  const out = from.y + 12;
  const [start, end] = [
    from.left < to.left ? from.right : from.left,
    from.left > to.left ? to.right : to.left,
  ];
  const [leaving, arriving] = [from.left < to.left ? lane : -lane, from.left > to.left ? lane : -lane];
  const far = Math.abs(end - start) > from.right - from.left;
  const between: Point[] = far
    ? [
        [start + leaving, out],
        [start + leaving, top],
        [end + arriving, top],
      ]
    : [[end + arriving, out]];
  return [[start, out], ...between, [end + arriving, to.y], [end + Math.sign(arriving), to.y]];
}

/** Rounds the corners of a route, and gives it a head. */
function arrow(points: Point[]): string {
  const toward = ([x, y]: Point, [toX, toY]: Point) => {
    const step = Math.min(4, Math.hypot(toX - x, toY - y) / 2);
    return `${x + step * Math.sign(toX - x)} ${y + step * Math.sign(toY - y)}`;
  };
  const parts = points.map((point, i) => {
    const [before, after] = [points[i - 1], points[i + 1]];
    if (!before) return `M${point}`;
    if (after) return `L${toward(point, before)}Q${point} ${toward(point, after)}`;
    const back = 4 * Math.sign(before[0] - point[0]);
    return `L${point}m${back} -3.5l${-back} 3.5l${back} 3.5`;
  });
  return parts.join("");
}
