import type { Sources } from "../../selection/selection.ts";
import type { PickerItem } from "../picker.ts";

export function modeItems({ config }: Sources): PickerItem[] {
	return Array.from(config.modes.majorModes, ([name, { description }]) => ({ name, description }));
}

export function domainItems({ config }: Sources): PickerItem[] {
	return Array.from(config.domains.byName, ([name, { description }]) => ({ name, description: description ?? "" }));
}

export function aliasItems({ config }: Sources): PickerItem[] {
	return Array.from(config.domains.aliases, ([name, { domains }]) => ({ name, description: domains.join(", ") }));
}

export function profileItems({ catalog }: Sources): PickerItem[] {
	const profiles = catalog.profiles().items.map(({ name, folder }) => ({ name, description: folder }));
	return [{ name: "none", description: "No persona" }, ...profiles];
}

export function workspaceItems({ config }: Sources): PickerItem[] {
	const workspaces = config.workspaces.map(({ name, alias = "" }) => ({ name, description: alias }));
	return [{ name: "none", description: "No workspace" }, ...workspaces];
}
