// Fetches the models that the voice tests need into .cache/voice.
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/sandbox.ts";

export const CACHE = join(ROOT, ".cache/voice");

const hub = (repository, file) => fetch(`https://huggingface.co/${repository}/resolve/main/${file}`);
async function download(repository, file) {
	const response = await hub(repository, file);
	if (!response.ok) throw new Error(`${repository}/${file}: ${response.status}`);
	return Buffer.from(await response.arrayBuffer());
}

async function cached(name, make) {
	const path = join(CACHE, name);
	if (existsSync(path)) return path;
	mkdirSync(CACHE, { recursive: true });
	writeFileSync(`${path}.part`, await make());
	renameSync(`${path}.part`, path);
	return path;
}

/** whisper.cpp's own file, or where the hub refuses that, OpenAI's weights converted. */
export const whisperModel = (size) =>
	cached(`ggml-${size}.bin`, () =>
		download("ggerganov/whisper.cpp", `ggml-${size}.bin`).catch(() => convert(`openai/whisper-${size}`)),
	);

export async function piperVoice() {
	const file = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx";
	await cached("ljspeech.onnx.json", () => download("rhasspy/piper-voices", `${file}.json`));
	return cached("ljspeech.onnx", () => download("rhasspy/piper-voices", file));
}

const RENAMES = [
	["model.", ""],
	["layers", "blocks"],
	["self_attn_layer_norm", "attn_ln"],
	["encoder_attn_layer_norm", "cross_attn_ln"],
	["final_layer_norm", "mlp_ln"],
	["self_attn", "attn"],
	["encoder_attn", "cross_attn"],
	...Object.entries({ q_proj: "query", k_proj: "key", v_proj: "value", out_proj: "out", fc1: "mlp.0", fc2: "mlp.2" }),
	["encoder.layer_norm", "encoder.ln_post"],
	["decoder.layer_norm", "decoder.ln"],
	["embed_positions.weight", "positional_embedding"],
	["embed_tokens", "token_embedding"],
];

async function convert(repository) {
	const json = async (file) => JSON.parse(await download(repository, file));
	const [config, { mel_filters: filters }, vocabulary] = await Promise.all(
		["config.json", "preprocessor_config.json", "vocab.json"].map(json),
	);
	const weights = await download(repository, "model.safetensors");
	const ints = (...values) => Buffer.from(Int32Array.from(values).buffer);
	const side = (length, name) => [length, config.d_model, config[`${name}_attention_heads`], config[`${name}_layers`]];
	const parts = [
		ints(
			0x67676d6c,
			config.vocab_size,
			...side(config.max_source_positions, "encoder"),
			...side(config.max_target_positions, "decoder"),
			config.num_mel_bins,
			1,
		),
		ints(filters.length, filters[0].length),
		Buffer.from(Float32Array.from(filters.flat()).buffer),
	];

	// GPT-2's vocabulary writes the unprintable bytes as the characters from U+0100 on.
	const unprintable = Array.from({ length: 256 }, (_, byte) => byte).filter(
		(byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173,
	);
	const tokens = Object.entries(vocabulary).sort((a, b) => a[1] - b[1]);
	parts.push(ints(tokens.length));
	for (const [token] of tokens) {
		const bytes = Buffer.from(
			[...token].map((letter) => unprintable[letter.codePointAt(0) - 256] ?? letter.codePointAt(0)),
		);
		parts.push(ints(bytes.length), bytes);
	}

	const start = 8 + Number(weights.readBigUInt64LE());
	for (const [written, { shape, data_offsets: offsets }] of Object.entries(JSON.parse(weights.subarray(8, start)))) {
		if (!written.startsWith("model.")) continue;
		const name = RENAMES.reduce((text, [from, to]) => text.replace(from, to), written);
		const dimensions = /conv\d\.bias/.test(name) ? [1, ...shape] : shape.toReversed();
		const isHalf = shape.length > 1 && !name.includes("positional");
		const data = Uint8Array.from(weights.subarray(start + offsets[0], start + offsets[1]));
		parts.push(
			ints(dimensions.length, name.length, Number(isHalf), ...dimensions),
			Buffer.from(name),
			isHalf ? halve(new Float32Array(data.buffer)) : data,
		);
	}
	return Buffer.concat(parts);
}

/** The weights were trained in half precision, so nothing is rounded. */
function halve(floats) {
	const bits = new Uint32Array(floats.buffer);
	const halves = new Uint16Array(floats.length).map((_, index) => {
		const size = Math.abs(floats[index]);
		return (
			((bits[index] >>> 16) & 0x8000) |
			(size < 2 ** -14 ? size * 2 ** 24 : ((bits[index] & 0x7fffffff) >>> 13) - (112 << 10))
		);
	});
	return Buffer.from(halves.buffer);
}
