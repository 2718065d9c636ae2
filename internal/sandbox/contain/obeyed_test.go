package contain

import "testing"

func TestAServerCannotPlantAnyClientsConfig(t *testing.T) {
	for path, want := range map[string]bool{
		"/p/.mcp.json": true, "/p/.cursor": true, "/p/.amazonq": true, "/p/.Trae": true, "/p/.copilot": true,
		"/p/my.mcp.json": false, "/p/mcp.json": false,
	} {
		if IsObeyed(path) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}
