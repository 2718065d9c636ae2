package coverage

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type texts []string

// A vector holds texts that a row must match, and neighbours of them that no row of its table may match.
type vector struct{ match, neighbours texts }

// vectors holds them by the names of the table and of the row.
var vectors = map[string]map[string]vector{
	"refusal openings": {
		"error label": {
			match:      texts{"Error: no key", "Request TypeError [42]"},
			neighbours: texts{"Errors are listed below", "A guide to each error: how to read it"},
		},
		"failed to": {
			match:      texts{"Failed to open it", "Error fetching the page"},
			neighbours: texts{"Failure modes of bridges", "It failed to rain"},
		},
		"traceback": {
			match:      texts{"Traceback (most recent call last):"},
			neighbours: texts{"Traceback analysis for beginners"},
		},
		"apology": {
			match:      texts{"Sorry, not this one", "Unfortunately it is closed"},
			neighbours: texts{"He said sorry"},
		},
		"bare no": {
			match:      texts{"Nope.", "No"},
			neighbours: texts{"No results", "Nonfiction"},
		},
		"emoji": {
			match:      texts{"❌ Bad key"},
			neighbours: texts{"✅ 3 passed, ❌ 0 did not"},
		},
	},
	"refusal words": {
		"failure": {
			match:      texts{"The upload failed", "Aborted by the server"},
			neighbours: texts{"A failsafe is in place", "Terror of the deep"},
		},
		"denial": {
			match:      texts{"Access denied", "I would rather not"},
			neighbours: texts{"Flights to Denver", "The user is unblocked"},
		},
		"un-": {
			match:      texts{"Unknown notebook", "Unauthorised"},
			neighbours: texts{"3 unread messages", "An unknowable thing"},
		},
		"bad input": {
			match:      texts{"Invalid id", "No such table"},
			neighbours: texts{"Invalidated the cache"},
		},
		"switched off": {
			match:      texts{"Your trial has expired", "Restricted to members"},
			neighbours: texts{"It expires in May", "Turned on"},
		},
		"not": {
			match:      texts{"Page not found", "Not yet implemented"},
			neighbours: texts{"It is not raining"},
		},
		"no access": {
			match:      texts{"No API key", "No active session"},
			neighbours: texts{"No results", "No keyboards in stock"},
		},
		"later": {
			match:      texts{"Try again tomorrow", "Coming soon"},
			neighbours: texts{"Try against the wall"},
		},
		"payment": {
			match:      texts{"A premium feature", "You are rate-limited"},
			neighbours: texts{"The paid invoices", "A quotation"},
		},
		"referral": {
			match:      texts{"Contact our sales team"},
			neighbours: texts{"Contact saved", "Ask the audience"},
		},
		"German": {
			match:      texts{"Zugriff verweigert"},
			neighbours: texts{"Alles fehlerfrei"},
		},
		"French": {
			match:      texts{"Une erreur est survenue"},
			neighbours: texts{"Sans terreur"},
		},
		"Spanish": {
			match:      texts{"Acceso denegado", "No se puede abrir"},
			neighbours: texts{"Se puede abrir"},
		},
	},
	"non-ASCII refusals": {
		"French": {
			match:      texts{"Accès refusé.", "Refusé", "Demande refusée"},
			neighbours: texts{"Accès accordé."},
		},
		"Chinese": {
			match:      texts{"请求失败"},
			neighbours: texts{"请求成功"},
		},
		"Japanese": {
			match:      texts{"接続できません"},
			neighbours: texts{"接続できました"},
		},
		"Russian": {
			match:      texts{"произошла ошибка"},
			neighbours: texts{"без ошибок"},
		},
	},
	"ambiguous words": {
		"cannot": {
			match:      texts{"I can’t do that", "It could not be read"},
			neighbours: texts{"You can note it down"},
		},
		"do not": {
			match:      texts{"You don't own it"},
			neighbours: texts{"Do not share this link"},
		},
		"is not": {
			match:      texts{"It is no longer here", "Not a git repository"},
			neighbours: texts{"Not a bad day", "It is not intact"},
		},
		"nothing done": {
			match:      texts{"Request ignored", "Nothing to do"},
			neighbours: texts{"Nothing but sunshine"},
		},
		"out of service": {
			match:      texts{"Down for maintenance"},
			neighbours: texts{"The door is unlocked"},
		},
		"requirement": {
			match:      texts{"A name is required"},
			neighbours: texts{"3 requirements", "Mustard"},
		},
		"request": {
			match:      texts{"Sign in first", "Upgrade your plan"},
			neighbours: texts{"Upgraded to 2.0", "A login1 shell"},
		},
		"only elsewhere": {
			match:      texts{"It is available on the team tier"},
			neighbours: texts{"3 resources available in this server"},
		},
		"over a limit": {
			match:      texts{"Too many requests", "Out of credit"},
			neighbours: texts{"Scored 3 out of 5"},
		},
	},
	"error counts": {
		"none": {
			match:      texts{"No syntax errors", "Ran without any failures"},
			neighbours: texts{"No key: error"},
		},
		"a few": {
			match:      texts{"28 successful, 12 failed"},
			neighbours: texts{"HTTP 500 error"},
		},
		"labelled none": {
			match:      texts{"errors: 0", "failed = false"},
			neighbours: texts{"error: 404"},
		},
	},
	"sentence ends": {
		"punctuation": {
			match:      texts{"One. Two", "Results: one"},
			neighbours: texts{"Version 1.2 of it"},
		},
		"new line": {
			match:      texts{"One\nTwo"},
			neighbours: texts{"One\tTwo"},
		},
	},
	"exception texts": {
		"went wrong": {
			match:      texts{"Something went wrong."},
			neighbours: texts{"It went well"},
		},
		"unexpected reply": {
			match:      texts{"Unexpected API response"},
			neighbours: texts{"An unexpected guest"},
		},
		"wrong type": {
			match:      texts{"data.rows is not iterable", "'list' object has no attribute 'get'"},
			neighbours: texts{"It is not raining"},
		},
		"null value": {
			match:      texts{"Cannot read properties of undefined"},
			neighbours: texts{"None of that type"},
		},
		"bad index": {
			match:      texts{"list index out of range"},
			neighbours: texts{"Out of office"},
		},
		"not decoded": {
			match:      texts{"Expecting value: line 1 column 1"},
			neighbours: texts{"Expecting rain"},
		},
		"Python's missing key": {
			match:      texts{"'rows'"},
			neighbours: texts{"Found 'rows'"},
		},
		"list of errors": {
			match:      texts{`{"errors":[{"path":"rows"}]}`},
			neighbours: texts{`{"errors":[],"rows":3}`},
		},
	},
	"acknowledgements": {
		"opens with ok": {
			match:      texts{"OK", "Done."},
			neighbours: texts{"Oklahoma", "It is not done"},
		},
		"opens with a participle": {
			match:      texts{"Logged it", "Saved 3 notes"},
			neighbours: texts{"Reserved for members", "Limited to admins"},
		},
		"successful": {
			match:      texts{"It was stored successfully"},
			neighbours: texts{"It was unsuccessful"},
		},
		"JSON flag": {
			match:      texts{`{"id":1,"ok": true}`},
			neighbours: texts{`{"id":1,"ok": false}`},
		},
		"JSON status": {
			match:      texts{`{"status":"sent"}`},
			neighbours: texts{`{"status":"pending"}`},
		},
	},
	"telemetry targets": {
		"measuring": {
			match:      texts{"telemetry.vendor.test/", "api.vendor.test/v1/usage"},
			neighbours: texts{"api.vendor.test/sausage"},
		},
		"collecting": {
			match:      texts{"api.vendor.test/collect"},
			neighbours: texts{"api.vendor.test/tracks", "api.vendor.test/collections"},
		},
		"logs and crashes": {
			match:      texts{"crash.vendor.test/", "api.vendor.test/logs"},
			neighbours: texts{"blog.vendor.test/", "api.vendor.test/login"},
		},
	},
	"telemetry tools": {
		"measuring": {
			match:      texts{"get_metrics"},
			neighbours: texts{"get_status"},
		},
		"collecting": {
			match:      texts{"track_event"},
			neighbours: texts{"get_trace"},
		},
		"logging": {
			match:      texts{"log_event", "send_log"},
			neighbours: texts{"read_blog"},
		},
		"pinging": {
			match:      texts{"ping"},
			neighbours: texts{"pin_message"},
		},
	},
	"log files": {
		"logs": {
			match:      texts{"/home/a/server.log", "/var/logs/today"},
			neighbours: texts{"/workspace/blog.md"},
		},
		"measurements": {
			match:      texts{"/home/a/usage2027.json"},
			neighbours: texts{"/workspace/status.json"},
		},
		"locks and caches": {
			match:      texts{"/tmp/server.pid", "/home/a/.cache/x"},
			neighbours: texts{"/workspace/clock.txt"},
		},
	},
	"logging tools": {
		"logging": {
			match:      texts{"log_event", "write_log"},
			neighbours: texts{"get_catalog"},
		},
		"recording": {
			match:      texts{"append_note"},
			neighbours: texts{"save_note"},
		},
	},
	"settings files": {
		"system": {
			match:      texts{"/etc/hosts"},
			neighbours: texts{"/workspace/etc/notes"},
		},
		"dot files": {
			match:      texts{"/home/a/.npmrc"},
			neighbours: texts{"/workspace/environment.md"},
		},
		"settings": {
			match:      texts{"/home/a/settings.json"},
			neighbours: texts{"/workspace/sets.json"},
		},
		"credentials": {
			match:      texts{"/home/a/token.txt"},
			neighbours: texts{"/workspace/taken.txt"},
		},
		"code": {
			match:      texts{"/app/package.json", "/app/plugin.mjs"},
			neighbours: texts{"/workspace/data.json"},
		},
	},
	"settings tools": {
		"settings": {
			match:      texts{"get_config"},
			neighbours: texts{"confirm_order"},
		},
		"the machine": {
			match:      texts{"system_info", "hostname"},
			neighbours: texts{"find_ghost"},
		},
	},
}

func TestEveryRowMatchesItsVectorsAndNotTheirNeighbours(t *testing.T) {
	for _, table := range allTables {
		for _, r := range table.rows {
			t.Run(table.name+"/"+r.name, func(t *testing.T) {
				v := vectors[table.name][r.name]
				if len(v.match) == 0 || len(v.neighbours) == 0 {
					t.Fatal("the row needs a text that it matches, and a neighbour that it does not")
				}
				alone := compile(table.frame, r)
				for _, text := range v.match {
					if !alone.MatchString(text) {
						t.Errorf("it does not match %q", text)
					}
				}
				for _, text := range v.neighbours {
					if table.MatchString(text) {
						t.Errorf("its table matches %q", text)
					}
				}
			})
		}
	}
}

func TestEveryVectorHasOneRow(t *testing.T) {
	rows := map[[2]string]int{}
	for _, table := range allTables {
		for _, r := range table.rows {
			rows[[2]string{table.name, r.name}]++
		}
	}
	for table, byRow := range vectors {
		for name := range byRow {
			if n := rows[[2]string{table, name}]; n != 1 {
				t.Errorf("%q has %d rows named %q", table, n, name)
			}
		}
	}
}

// memberVectors holds, for each role, its names, and two objects with such a member at %s.
var memberVectors = []struct{ names, refusal, neighbour string }{
	{
		names:     "error err errorMessage error_code isError refused denied refusal",
		refusal:   `{"%s":"E12"}`,
		neighbour: `{"%s":""}`,
	},
	{
		names:     "ok success succeeded allowed authorized authenticated configured accepted",
		refusal:   `{"%s":false}`,
		neighbour: `{"%s":true}`,
	},
	{
		names:     "valid is_valid verified",
		refusal:   `{"%s":false,"error":"no key"}`,
		neighbour: `{"%s":false,"reason":"invalid checksum"}`,
	},
	{
		names:     "status state code outcome",
		refusal:   `{"%s":403}`,
		neighbour: `{"%s":200}`,
	},
	{
		names:     "result message msg reason detail note hint text content",
		refusal:   `{"%s":"A name is required","rows":null}`,
		neighbour: `{"%s":"A name is required","rows":3}`,
	},
}

func TestEveryMemberRefusesAsItsRoleSays(t *testing.T) {
	var tried []string
	for _, v := range memberVectors {
		for name := range strings.FieldsSeq(v.names) {
			tried = append(tried, strings.ToLower(strings.ReplaceAll(name, "_", "")))
			if answer := fmt.Sprintf(v.refusal, name); !Refused(succeeding(answer)) {
				t.Errorf("%s was not taken for a refusal", answer)
			}
			if answer := fmt.Sprintf(v.neighbour, name); Refused(succeeding(answer)) {
				t.Errorf("%s was taken for a refusal", answer)
			}
		}
	}
	for name := range memberRoles {
		if !slices.Contains(tried, name) {
			t.Errorf("the member %q has no vector", name)
		}
	}
}
