package builtin

import (
	"slices"
	"strings"
)

// settingPrefixes start the variables that give an agent its account, endpoint or configuration.
var settingPrefixes = []string{"ANTHROPIC_", "AWS_", "AZURE_OPENAI_", "CLAUDE_", "CODEX_", "GEMINI_", "GOOGLE_", "OPENAI_", "OPENCODE_"}

// IsSetting reports whether a built-in agent may read the variable with this name.
func IsSetting(name string) bool {
	return slices.ContainsFunc(settingPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// modelVendors are those whose NAME_API_KEY OpenCode or Gemini CLI reads, besides the ones with a prefix above.
var modelVendors = []string{
	"AI_GATEWAY", "AZURE", "CEREBRAS", "COHERE", "DEEPINFRA", "DEEPSEEK", "FIREWORKS", "GOOGLE", "GOOGLE_GENERATIVE_AI", "GROQ",
	"MINIMAX", "MISTRAL", "MOONSHOT", "OLLAMA", "OPENROUTER", "PERPLEXITY", "TOGETHER", "XAI", "ZHIPU",
}

// IsAccount is IsSetting for a variable that can only be meant for an agent. A project may
// have a cloud's keys for ends of its own, so those count only where an agent is told to use that cloud.
func IsAccount(name string, getenv func(string) string) bool {
	vendor, isKey := strings.CutSuffix(name, "_API_KEY")
	switch {
	case isKey && slices.Contains(modelVendors, vendor):
		return true
	case strings.HasPrefix(name, "AWS_"):
		return getenv("CLAUDE_CODE_USE_BEDROCK")+getenv("AWS_BEARER_TOKEN_BEDROCK") != ""
	case strings.HasPrefix(name, "GOOGLE_"), name == "CLOUD_ML_REGION", strings.HasPrefix(name, "VERTEX_"):
		return getenv("CLAUDE_CODE_USE_VERTEX")+getenv("GOOGLE_GENAI_USE_VERTEXAI") != ""
	}
	return IsSetting(name)
}
