// Tools and their calls in a few words. A model's arguments may be of any shape.

import { counted, visible } from "./format.js";

const TOOLS = new Map([
  ["get_files_info", { name: "List files", verb: "List", about: ["directory"] }],
  ["get_file_content", { name: "Read files", verb: "Read", about: ["file_path"] }],
  ["file_read", { verb: "Read", about: ["path"] }],
  ["search_files", { name: "Search files", verb: "Search", about: ["pattern", "glob"] }],
  ["write_file", { name: "Write files", verb: "Write", about: ["file_path"] }],
  ["file_write", { verb: "Write", about: ["path"] }],
  ["edit_file", { name: "Edit files", verb: "Edit", about: ["file_path"] }],
  ["run_python_file", { name: "Run Python", verb: "Run", about: ["file_path", "args"] }],
  ["run_command", { name: "Run commands", verb: "Run", about: ["command"] }],
  ["check", { verb: "Check", about: ["command"] }],
  ["describe_table", { name: "Describe tables", verb: "Describe", about: ["file_path"] }],
  ["query_tables", { name: "Query tables", verb: "Query", about: ["sql"] }],
  ["save_table", { name: "Save tables", verb: "Save", about: ["file_path"] }],
  ["make_chart", { name: "Draw charts", verb: "Draw", about: ["file_path"] }],
  ["calculator", { name: "Calculator", verb: "Calculate", about: ["expression", "expressions"] }],
  ["calculate", { verb: "Calculate", about: ["expression"] }],
  ["web_search", { name: "Search the web", verb: "Look up", about: ["query"] }],
  ["web_fetch", { name: "Fetch pages", verb: "Fetch", about: ["url"] }],
]);

export const toolName = (tool) => TOOLS.get(tool)?.name ?? tool;

export const verb = (tool) => TOOLS.get(tool)?.verb ?? visible(tool);

export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export function subject(tool, args) {
  const about = TOOLS.get(tool)?.about ?? Object.keys(args);
  const words = about.flatMap((name) => args[name] ?? []).map(asText);
  const text = words.join(tool === "calculator" ? "; " : " ");
  return visible(tool === "get_files_info" && ["", "."].includes(text) ? "the workspace" : text);
}

/** What came of a call, short enough for its one line. */
export function gist({ tool, result, is_error }) {
  if (is_error) return result.startsWith("Error: the user denied") ? "denied" : "failed";
  if (tool === "calculate") return `= ${result}`;
  if (tool === "calculator") return calculated(result);
  if (tool === "query_tables") return result.match(/^\[(\d+ rows?)\b/m)?.[1] ?? "done";
  if (["Run", "Check"].includes(verb(tool))) {
    const code = result.match(/^Process exited with code (-?\d+)$/m)?.[1];
    return code ? `exit ${code}` : "ran";
  }
  if (["Write", "Edit", "Save", "Draw"].includes(verb(tool))) return "saved";
  return counted(result.trimEnd().split("\n").length, "line");
}

function calculated(result) {
  try {
    const { text, exact, results } = JSON.parse(result);
    return results ? counted(results.length, "result") : `${exact ? "=" : "≈"} ${text}`;
  } catch {
    return "done";
  }
}
