import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
	test:
		mode === "voice"
			? {
					include: ["test/voice/*.test.ts"],
					testTimeout: 180_000,
					hookTimeout: 600_000,
					expect: { poll: { timeout: 45_000 } },
					maxWorkers: 1,
				}
			: {
					include: ["test/**/*.test.ts"],
					exclude: ["test/voice/**"],
					testTimeout: 60_000,
					expect: { poll: { timeout: 20_000 } },
					maxWorkers: 2,
				},
}));
