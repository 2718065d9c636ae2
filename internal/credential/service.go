package credential

import (
	"slices"
	"strings"
)

// services gives, for the words that name a well-known service in a variable, the
// domains that its credentials are meant for. A service that customers host
// themselves has only its public domains here; the server's arguments and variables
// name the others.
var services = []struct{ words, domains string }{
	{"airtable", "airtable.com"},
	{"anthropic claude", "anthropic.com claude.ai claude.com"},
	{"asana", "asana.com"},
	{"aws", "amazonaws.com amazonaws.com.cn api.aws on.aws aws.amazon.com"},
	{"azure", "azure.com azure.net microsoft.com microsoftonline.com windows.net visualstudio.com"},
	{"brave", "brave.com"},
	{"cloudflare", "cloudflare.com cloudflarestorage.com"},
	{"datadog", "datadoghq.com datadoghq.eu ddog-gov.com"},
	{"deepseek", "deepseek.com"},
	{"digitalocean", "digitalocean.com digitaloceanspaces.com"},
	{"discord", "discord.com discord.gg discordapp.com"},
	{"figma", "figma.com"},
	{"github gh", "github.com githubusercontent.com githubcopilot.com github.ai"},
	{"gitlab", "gitlab.com"},
	{"google gemini gcloud gcp youtube", "googleapis.com google.com"},
	{"groq", "groq.com"},
	{"hf huggingface", "huggingface.co hf.co hf.space huggingface.cloud"},
	{"linear", "linear.app"},
	{"mistral", "mistral.ai"},
	{"notion", "notion.com notion.so"},
	{"openai", "openai.com chatgpt.com openai.azure.com"},
	{"openrouter", "openrouter.ai"},
	{"perplexity", "perplexity.ai"},
	{"sendgrid", "sendgrid.com sendgrid.net"},
	{"slack", "slack.com"},
	{"stripe", "stripe.com"},
	{"tavily", "tavily.com"},
	{"telegram", "telegram.org"},
	{"twilio", "twilio.com"},
	{"vercel", "vercel.com vercel.sh"},
}

// Service returns the host patterns of the well-known service that a name begins
// with, or nil. GITHUB_TOKEN has one; ACME_GITHUB_TOKEN may be Acme's to receive.
func Service(name string) (patterns []string) {
	words := strings.Split(snake(name), "_")
	// The second word can name a service too, as in AZURE_OPENAI_KEY.
	for _, word := range words[:min(2, len(words))] {
		for _, service := range services {
			if !slices.Contains(strings.Fields(service.words), word) {
				continue
			}
			for domain := range strings.FieldsSeq(service.domains) {
				patterns = append(patterns, domain, "*."+domain)
			}
		}
		if patterns == nil {
			break
		}
	}
	return patterns
}
