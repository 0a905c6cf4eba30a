type Guard = (args: string[]) => boolean;

/** No argument makes one of these write or run anything. */
export const HARMLESS = new Set(
	`basename cat cd cksum cmp column comm cut df diff dirname du echo egrep false fgrep fold grep head id jq ls md5sum nl od paste
	pwd readlink realpath rev seq sha1sum sha256sum sleep stat tac tail tr true type uname wc which whoami`.split(/\s+/),
);

/** Long options are matched by their start, because programs take any unambiguous one. */
const without =
	(flags: RegExp): Guard =>
	(args) =>
		!args.some((arg) => flags.test(arg));
const only =
	(forms: RegExp): Guard =>
	(args) =>
		args.every((arg) => forms.test(arg));

const gitReads = without(/^--(?:ou|op|ext|textc|filters|help)|^-\w*O/);
const GIT = new Map<string, Guard>([
	..."blame cat-file diff grep log ls-files ls-tree merge-base rev-list rev-parse shortlog show show-ref status"
		.split(" ")
		.map((name): [string, Guard] => [name, gitReads]),
	["branch", only(/^(?:-[arv]+|--(?:all|list|remotes|show-current))$/)],
	["tag", only(/^(?:-l|--list)$/)],
	["remote", only(/^-v$/)],
	["stash", (args) => args.join(" ") === "list"],
]);

function git([first = "", ...rest]: string[]): boolean {
	return first === "--no-pager" ? git(rest) : (GIT.get(first)?.(rest) ?? false);
}

/** Programs that only read unless an argument says otherwise. */
export const GUARDED = new Map<string, Guard>([
	["git", git],
	["find", without(/^-(?:delete|exec|ok|fls|fprint)/)],
	["fd", without(/^-\w*[xX]|^--exec/)],
	["rg", without(/^--(?:pre(?:=|$)|hostname-bin)/)],
	["sort", without(/^-\w*o|^--(?:o|co)/)],
	["tree", without(/^-\w*[oR]/)],
	["file", without(/^-\w*C|^--co/)],
	["test", without(/^-[vR]$/)],
	["[", without(/^-[vR]$/)],
	["date", only(/^(?:\+.*|-u)$/)],
	// A second file is its output.
	["uniq", (args) => args.slice(0, -1).every((arg) => /^-[cdui]+$/.test(arg))],
	// Its language can write and run, so only printing a range of lines passes.
	[
		"sed",
		([flag, script = "", ...files]) =>
			flag === "-n" && /^(?:(?:\d+|\$)(?:,(?:\d+|\$))?p;?)+$/.test(script) && without(/^-/)(files),
	],
]);
