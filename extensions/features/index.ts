import type { FeatureModules } from "../session/features.ts";

export const featureModules: FeatureModules = {};
