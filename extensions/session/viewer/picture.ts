import { convertToPng } from "@earendil-works/pi-coding-agent";
import { getImageDimensions } from "@earendil-works/pi-tui";
import type { PhotonImage } from "@silvia-odwyer/photon-node";
import { once } from "../../catalog/once.ts";
import { digestOf } from "../files/snapshots.ts";

export interface Box {
	x: number;
	y: number;
	width: number;
	height: number;
}

/** Four bytes for each pixel. */
export interface Pixels {
	data: Uint8Array;
	width: number;
	height: number;
}

export interface Picture extends Pixels {
	kind: "image";
	content: Buffer;
	digest(): string;
	scaled(width: number, height: number): Pixels;
	/** As PNG, with each of `labels` written at its place, in white. */
	encode(pixels: Pixels, labels?: { text: string; x: number; y: number }[]): Buffer;
}

const MAX_MEGAPIXELS = 50;
const LABEL_POINTS = 16;

export async function readPicture(content: Buffer, mimeType: string): Promise<Picture> {
	const encoded = content.toString("base64");
	const size = getImageDimensions(encoded, mimeType);
	const damaged = new Error("it is a damaged image, or of a kind that cannot be shown");
	if (!size) throw damaged;
	if (size.widthPx * size.heightPx > MAX_MEGAPIXELS * 1e6)
		throw new Error(`it has ${size.widthPx}x${size.heightPx} pixels, and the limit is ${MAX_MEGAPIXELS} million`);
	const photon = await import("@silvia-odwyer/photon-node");
	/** The library's memory is not collected. */
	const using = <T>(image: PhotonImage, use: (image: PhotonImage) => T): T => {
		try {
			return use(image);
		} finally {
			image.free();
		}
	};
	const load = ({ data, width, height }: Pixels): PhotonImage => new photon.PhotonImage(data, width, height);
	const unload = (image: PhotonImage): Pixels => ({
		data: image.get_raw_pixels(),
		width: image.get_width(),
		height: image.get_height(),
	});
	let pixels: Pixels;
	try {
		// Pi's conversion turns a photo the way its EXIF says, as the model and any other viewer see it.
		const upright =
			mimeType === "image/png"
				? content
				: Buffer.from((await convertToPng(encoded, mimeType))?.data ?? "", "base64");
		pixels = using(photon.PhotonImage.new_from_byteslice(upright), unload);
	} catch {
		throw damaged;
	}
	return {
		...pixels,
		kind: "image",
		content,
		digest: once(() => digestOf(content)),
		scaled: (width, height) =>
			using(load(pixels), (image) =>
				using(photon.resize(image, width, height, photon.SamplingFilter.Triangle), unload),
			),
		encode: (part, labels = []) =>
			using(load(part), (image) => {
				for (const { text, x, y } of labels) photon.draw_text(image, text, x, y, LABEL_POINTS);
				return Buffer.from(image.get_bytes());
			}),
	};
}

export function crop({ data, width: fullWidth, height: fullHeight }: Pixels, { x, y, width, height }: Box): Pixels {
	if (Math.min(x, y) < 0 || Math.min(width, height) < 1 || x + width > fullWidth || y + height > fullHeight)
		throw new Error(`The box must lie within the image's ${fullWidth}x${fullHeight} pixels.`);
	const rows = Array.from({ length: height }, (_, row) => ((y + row) * fullWidth + x) * 4);
	return { data: Buffer.concat(rows.map((start) => data.subarray(start, start + width * 4))), width, height };
}
