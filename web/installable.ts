// What a phone needs to install the dashboard: a manifest and icons, which are drawn here so that no binary is kept.
import { crc32, deflateSync } from "node:zlib";
import type { Plugin } from "vite";

const SIZES = [192, 512];
const FILL = [0x4f, 0x58, 0xd4];

/** The lanes of Logo.tsx, on its 32-unit square: their y, and where they end. Any mask leaves them whole. */
const LANES = [
  [10, 18],
  [16, 23],
  [22, 15],
] as const;

const manifest = {
  name: "agentd",
  description: "Your coding agents, and what they need from you",
  start_url: "/",
  display: "standalone",
  background_color: "#141518",
  icons: SIZES.flatMap((size) =>
    ["any", "maskable"].map((purpose) => ({
      src: `/icon-${size}.png`,
      sizes: `${size}x${size}`,
      type: "image/png",
      purpose,
    })),
  ),
};

export const installable: Plugin = {
  name: "installable",
  generateBundle() {
    this.emitFile({ type: "asset", fileName: "manifest.json", source: JSON.stringify(manifest) });
    for (const size of SIZES)
      this.emitFile({ type: "asset", fileName: `icon-${size}.png`, source: icon(size) });
  },
};

function icon(size: number): Buffer {
  const unit = size / 32;
  const pixel = (x: number, y: number) => {
    const away = LANES.map(([at, end]) =>
      Math.hypot(Math.max(9 * unit - x, 0, x - end * unit), y - at * unit),
    );
    const white = Math.min(1, Math.max(0, 1.5 * unit - Math.min(...away) + 0.5));
    return FILL.map((channel) => channel + (255 - channel) * white);
  };
  const centres = Array.from({ length: size }, (_, i) => i + 0.5);
  const rows = centres.flatMap((y) => [0, ...centres.flatMap((x) => pixel(x, y))]); // each begins with "no filter"
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([uint32(size), uint32(size), Buffer.from([8, 2, 0, 0, 0])])), // 8-bit RGB
    chunk("IDAT", deflateSync(Buffer.from(rows))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
}

function uint32(n: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(n);
  return bytes;
}
