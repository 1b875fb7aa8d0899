// Starts `warpforth lsp` for Forth and Rust files.

import { type ExtensionContext, workspace } from "vscode";
import {
  DocumentFormattingRequest,
  LanguageClient,
  SemanticTokensRegistrationType,
  type StaticFeature,
} from "vscode-languageclient/node";

const forth = { language: "warpforth" };
const rust = { language: "rust", scheme: "file" };

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("warpforth").get("path", "warpforth");
  client = new LanguageClient(
    "warpforth",
    "WarpForth",
    { command, args: ["lsp"] },
    { documentSelector: [forth, rust] },
  );
  client.registerFeature(besideRustAnalyzer(client));
  context.subscriptions.push(client);
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}

/** A file has one formatter and one source of semantic colours, so ours keep to Forth files. */
function besideRustAnalyzer(client: LanguageClient): StaticFeature {
  return {
    initialize({ semanticTokensProvider }) {
      const documentSelector = [forth];
      const formatting = client.getFeature(DocumentFormattingRequest.method);
      formatting.clear();
      formatting.register({ id: "formatting", registerOptions: { documentSelector } });

      const colours = client.getFeature(SemanticTokensRegistrationType.method);
      colours.clear();
      if (semanticTokensProvider) {
        const registerOptions = { ...semanticTokensProvider, documentSelector };
        colours.register({ id: "colours", registerOptions });
      }
    },
    fillClientCapabilities() {},
    getState: () => ({ kind: "static" }),
    clear() {},
  };
}
