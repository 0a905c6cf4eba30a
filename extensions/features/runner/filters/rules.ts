/** What is known to be noise in one program's output. Any other line stays. */
export interface Filter {
	/** Tested on the program's name and arguments, followed by a space. */
	command: RegExp;
	noise: RegExp;
	/** A line that introduces what follows, and is noise only if that is. */
	heading?: RegExp;
	/** A failure report quotes the test's own text, which may look like noise. Nothing is dropped inside one. */
	report?: { start: RegExp; end?: RegExp };
	/** Lines that belong to the line of noise above them. */
	trailer?: RegExp;
}

export const FILTERS: Filter[] = [
	{
		command: /^(?:(?:pnpm|yarn) )?vitest /,
		noise: /^ +✓ /,
		report: { start: /^⎯+ (?:Failed|Unhandled)|^ FAIL / },
	},
	{
		command: /^(?:(?:pnpm|yarn) )?jest /,
		noise: /^ +[✓√] |^ ?PASS +\S/,
		report: { start: /^ {2}● /, end: /^ ?(?:PASS|FAIL) +\S/ },
	},
	{
		command: /^node (?:\S+ )*--test /,
		noise: /^ *✔ .*\([\d.]+ms\)$|^ *ok \d+ - (?!.*# (?:SKIP|TODO))|^ +1\.\.\d+$/,
		heading: /^ *▶ |^ *# Subtest: /,
		trailer: /^ +(?:---|\.\.\.|duration_ms: [\d.]+|type: '(?:test|suite)')$/,
		report: { start: /^✖ failing tests:|^ *not ok /, end: /^ *# Subtest: / },
	},
	{
		command: /^py\.?test /,
		noise: /^[^\s[]+::[^\s[]+(?:\[.*\])? PASSED(?: +\[ *\d+%\])?$|^(?:\S+\.py )?\.+ +\[ *\d+%\]$|^\[gw\d+\] \[ *\d+%\] PASSED |^(?:cachedir|plugins): /,
		report: { start: /^=+ (?:FAILURES|ERRORS) =+$/ },
	},
	{
		command: /^cargo (?:\+\S+ )?test /,
		noise: /^test \S.* \.\.\. ok$|^ +(?:Compiling|Downloading|Downloaded|Fresh) \S+ v\d|^ +Finished .* target\(s\) in |^running [1-9]\d* tests?$|^\.+(?: \d+\/\d+)?$/,
		report: { start: /^failures:$/, end: /^test result: / },
	},
	{
		command: /^go test /,
		noise: /^ *--- PASS: \S+ \([\d.]+s\)$|^PASS$|^\? +\t\S+\t\[no test files\]$|^go: downloading /,
		heading: /^=== (?:RUN|PAUSE|CONT|NAME) +\S+$/,
		report: { start: /^ +\S+\.go:\d+: /, end: /^(?:===|---) / },
	},
	{
		command: /^(?:(?:pnpm|yarn) )?tsc /,
		noise: /^(?:\[[\d: APM]+\]|[\d: APM]+ -) (?:Project '.*' is up to date|Building project ')/,
	},
	{
		command: /^npm (?:install|i|ci|add) /,
		noise: /^npm (?:http (?:fetch GET (?:200|304)|cache)|timing|silly?) |^\d+ packages? (?:is|are) looking for funding$|^ {2}run `npm fund` for details$/,
	},
];
