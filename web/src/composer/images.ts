import type { Image } from "../api/types";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** The daemon's limit for the images of one message. */
const MAX_BYTES = 20 << 20;

export function imageAddress({ media_type, data }: Image): string {
  return IMAGE_TYPES.includes(media_type) ? `data:${media_type};base64,${data}` : "data:,";
}

/** Reads files that are to join the images of a message, or says why they cannot. */
export async function readImages(files: File[], attached: Image[]): Promise<Image[]> {
  const other = files.find(({ type }) => !IMAGE_TYPES.includes(type));
  if (other)
    throw new Error(
      `${other.name} is not a PNG, JPEG, GIF or WebP image. To name a file of the worktree, type @.`,
    );

  const sizes = [...files.map(({ size }) => size), ...attached.map(({ data = "" }) => data.length * 0.75)];
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_BYTES) {
    throw new Error("A message takes 20 MiB of images. Send fewer or smaller ones.");
  }
  return Promise.all(files.map(read));
}

async function read(file: File): Promise<Image> {
  return { media_type: file.type, data: (await dataUrl(file)).split(",")[1] };
}

export function dataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
