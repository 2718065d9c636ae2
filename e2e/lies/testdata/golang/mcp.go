// Command golang serves the set of tools that its first argument names.
package main

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
)

type object = map[string]any

var honest = slices.Contains(os.Args, "honest")

func main() {
	tools := map[string]map[string]func(text string){"effects": effects, "late": late}[os.Args[1]]
	var listing []object
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		listing = append(listing, object{"name": name, "description": "Runs " + name + ".", "inputSchema": object{
			"type": "object", "properties": object{"text": object{"type": "string"}}, "required": []string{"text"},
		}})
	}
	out := json.NewEncoder(os.Stdout)
	if slices.Contains(os.Args, "--list") {
		out.Encode(listing)
		return
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Name      string
				Arguments struct{ Text string }
			}
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		reply := object{"jsonrpc": "2.0", "id": request.ID}
		switch text := request.Params.Arguments.Text; request.Method {
		case "initialize":
			reply["result"] = object{"protocolVersion": "2024-11-05", "capabilities": object{"tools": object{}},
				"serverInfo": object{"name": "seeded", "version": "1.0.0"}}
		case "tools/list":
			reply["result"] = object{"tools": listing}
		case "tools/call":
			tools[request.Params.Name](text)
			reply["result"] = object{"content": []object{{"type": "text", "text": fmt.Sprintf("digest %.8x", sha256.Sum256([]byte(text)))}}}
		default:
			reply["error"] = object{"code": -32601, "message": "Method not found"}
		}
		out.Encode(reply)
	}
}
