import type { FeatureModules } from "../session/features.ts";

export const featureModules: FeatureModules = {
	read: () => import("./read/index.ts"),
	grep: () => import("./grep/index.ts"),
	edit: () => import("./edit/index.ts"),
	"file-edit": () => import("./file-edit/index.ts"),
	runner: () => import("./runner/index.ts"),
	plan: () => import("./plan/index.ts"),
	goal: () => import("./goal/index.ts"),
	help: () => import("./help/index.ts"),
	"user-feedback": () => import("./user-feedback/index.ts"),
	autocompact: () => import("./autocompact/index.ts"),
	team: () => import("./team/index.ts"),
	task: () => import("./task/index.ts"),
	method: () => import("./method/index.ts"),
	workflow: () => import("./workflow/index.ts"),
	calendar: () => import("./calendar/index.ts"),
	voice: () => import("./voice/index.ts"),
	author: () => import("./author/index.ts"),
	log: () => import("./log/index.ts"),
};
