import { type ExtensionContext, keyHint, rawKeyHint } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, Input, matchesKey, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { framed } from "../../session/frame.ts";
import { inert } from "../../session/output.ts";
import type { Answers, Question } from "./questions.ts";

/** The rows of the screen that the rest of the dialog and Pi's footer take. */
const OTHER_ROWS = 13;

/** All questions in one dialog, one at a time. Below the options, the user can always type. */
export function askInTerminal(
	ctx: ExtensionContext,
	questions: Question[],
	signal: AbortSignal | undefined,
): Promise<Answers | undefined> {
	return ctx.ui.custom<Answers | undefined>(
		(tui, theme, keys, done): Component & Focusable & { dispose(): void } => {
			const pages = questions.map(({ question, options = [], multiple = false }) => ({
				question,
				options,
				multiple,
				cursor: 0,
				ticked: new Set<string>(),
				input: new Input({
					placeholder: options.length > 0 ? "or type your own" : "type your answer",
					placeholderStyle: (text) => theme.fg("dim", text),
				}),
				answer: undefined as string[] | undefined,
			}));
			let at = 0;
			const current = (): (typeof pages)[number] => pages[at] as (typeof pages)[number];
			const dismiss = (): void => done(undefined);
			signal?.addEventListener("abort", dismiss);

			const confirm = (): void => {
				const { options, multiple, cursor, ticked, input } = current();
				const typed = input.getValue().trim();
				const several = multiple ? [...options.filter((option) => ticked.has(option)), typed].filter(Boolean) : [];
				const answer = several.length > 0 ? several : [options[cursor] ?? typed].filter(Boolean);
				if (answer.length === 0) return;
				current().answer = answer;
				const open = pages.findIndex((page) => !page.answer);
				if (open < 0) done(pages.map((page) => page.answer ?? []));
				else at = open;
			};
			return {
				focused: true,
				invalidate() {},
				dispose: () => signal?.removeEventListener("abort", dismiss),
				render(width) {
					const { question, options, multiple, cursor, ticked, input } = current();
					const wrapped = (text: string, room: number): string[] =>
						wrapTextWithAnsi(inert(text), Math.max(1, room));
					const tabs = pages.map(({ answer }, index) =>
						theme.fg(index === at ? "accent" : "dim", `${answer ? "●" : "○"} ${index + 1}`),
					);
					const blocks = options.map((option, index) => {
						const lead = `${index === cursor ? "→" : " "} ${multiple ? (ticked.has(option) ? "[x] " : "[ ] ") : ""}`;
						return wrapped(option, width - 2 - lead.length).map((line, row) =>
							theme.fg(
								index === cursor ? "accent" : "text",
								(row === 0 ? lead : " ".repeat(lead.length)) + line,
							),
						);
					});
					const heading = wrapped(question, width - 2).map((line) => theme.bold(line));
					// A window that ends with the option under the cursor, if not all fit.
					const room = Math.max(3, tui.terminal.rows - OTHER_ROWS - heading.length);
					const start = Math.max(0, blocks.slice(0, cursor + 1).flat().length - room);
					const rows = blocks.flat().slice(start, start + room);
					if (rows.length < blocks.flat().length)
						rows.push(theme.fg("dim", `  ${Math.min(cursor + 1, options.length)}/${options.length}`));
					input.focused = cursor === options.length;
					const hints = [
						multiple && rawKeyHint("space", "toggle"),
						pages.length > 1 && rawKeyHint("tab", "next"),
						keyHint("tui.select.confirm", "answer"),
						keyHint("tui.select.cancel", "dismiss"),
					];
					const lines = [
						...(pages.length > 1 ? [tabs.join("  ")] : []),
						...heading,
						"",
						...rows,
						...input.render(width - 2),
						"",
						hints.filter(Boolean).join("  "),
					];
					return framed(theme, width, lines);
				},
				handleInput(data) {
					const page = current();
					const option = page.options[page.cursor];
					const rows = page.options.length + 1;
					if (keys.matches(data, "tui.select.cancel")) dismiss();
					else if (keys.matches(data, "tui.select.confirm")) confirm();
					else if (keys.matches(data, "tui.select.up")) page.cursor = (page.cursor + rows - 1) % rows;
					else if (keys.matches(data, "tui.select.down")) page.cursor = (page.cursor + 1) % rows;
					else if (matchesKey(data, "tab")) at = (at + 1) % pages.length;
					else if (matchesKey(data, "shift+tab")) at = (at + pages.length - 1) % pages.length;
					else if (option !== undefined && matchesKey(data, "space")) {
						if (!page.ticked.delete(option)) page.ticked.add(option);
					} else {
						const before = page.input.getValue();
						page.input.handleInput(data);
						if (page.input.getValue() !== before) page.cursor = page.options.length;
					}
					tui.requestRender();
				},
			};
		},
		{ blocked: { kind: "question", message: inert(questions[0]?.question ?? "") } },
	);
}
