package search

import (
	"context"
	"maps"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/mcp/client"
)

// firstValue finds the best suggestion in the text of a completion's answer.
const firstValue = `^([^\n]+)`

func isCompletion(tool evidence.Tool) bool {
	return tool.Kind == evidence.PromptCompletion || tool.Kind == evidence.TemplateCompletion
}

// complete asks for the values of each argument in turn, as a user who has typed
// nothing and takes each first suggestion. It then types a marker.
func (j *job) complete(ctx context.Context) {
	names, chosen := client.ParameterNames(j.tool), map[string]fact{}
	for i, name := range names[:min(len(names), limits.TemplateVariables)] {
		if i > 0 && !j.mayCall(limits.RemedyTime) {
			break
		}
		index := len(j.driver.plan.Examples)
		call := j.driver.callExample(ctx, j.emptyCompletion(name, chosen), evidence.Generated)
		switch answer := call.Answer; {
		case crashed(answer):
			j.crashes++
		case answer.Status == evidence.OK && len(answer.Blocks) > 0:
			chosen[name] = fact{reuse: declaration.Reuse{Example: index, Pattern: firstValue}}
		}
	}
	j.driver.suggestions[string(j.tool.Raw)] = chosen
	if j.mayCall(limits.RemedyTime) {
		j.keep(j.try(ctx, j.build(recipe{})))
	}
}

// emptyCompletion asks for the values of one argument, with those chosen for the earlier ones as its context.
func (j *job) emptyCompletion(name string, chosen map[string]fact) declaration.Example {
	arguments := struct {
		Argument string            `json:"argument"`
		Context  map[string]string `json:"context,omitempty"`
		Value    string            `json:"value"`
	}{Argument: name, Context: map[string]string{}}
	var reuse []declaration.Reuse
	for _, earlier := range slices.Sorted(maps.Keys(chosen)) {
		arguments.Context[earlier] = ""
		reuse = append(reuse, chosen[earlier].reuseAt(jsontree.Below("/context", earlier)))
	}
	return declaration.Example{Tool: j.tool.Name, Arguments: marshal(arguments), Reuse: reuse}
}

// useSuggestions calls a prompt or a template with markers, and then with values
// that the server itself has shown to exist, which may take it further.
func (j *job) useSuggestions(ctx context.Context) {
	suggested := j.driver.suggestions[string(j.tool.Raw)]
	j.keep(j.try(ctx, j.firstCandidate()))
	j.tryValues(ctx, suggested)
	j.tryValues(ctx, j.listedValues())
	j.remedy(ctx, j.best)
	if j.best.progress != refused {
		return
	}
	// Every argument is a string here, so nothing says which of them stand for numbers.
	numbers := map[string]fact{}
	for _, name := range client.ParameterNames(j.tool) {
		numbers[name] = fact{given: jsontree.String("1")}
	}
	maps.Copy(numbers, suggested)
	j.tryValues(ctx, numbers)
}

// tryValues makes a call in which the named arguments have known values.
func (j *job) tryValues(ctx context.Context, values map[string]fact) {
	r := recipe{links: map[string]fact{}}
	for name, value := range values {
		r.links[jsontree.Below("", name)] = value
	}
	if len(values) == 0 || !j.mayCall(limits.RemedyTime) {
		return
	}
	c, isNew := j.firstNew(r)
	if !isNew {
		return
	}
	// Markers can be followed, so a call with them stays the one to build on if it worked as well.
	if t := j.try(ctx, c); t.progress > j.best.progress || t.progress == refused {
		j.keep(t)
	}
}

// listedValues returns the variables of a listed resource that the job's template could have made.
func (j *job) listedValues() map[string]fact {
	if j.tool.Kind != evidence.Template {
		return nil
	}
	var uris []string
	listings := j.run().Listings
	for _, surface := range listings[len(listings)-1].Others {
		if surface.Kind == evidence.Resource {
			uris = append(uris, client.ID(surface))
		}
	}
	values := map[string]fact{}
	for name, value := range client.ParseTemplate(client.ID(j.tool)).Match(uris) {
		values[name] = fact{given: jsontree.String(value)}
	}
	return values
}
