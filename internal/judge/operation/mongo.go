package operation

import (
	"cmp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

var (
	mongoHousekeeping = setOf(`hello isMaster ismaster ping buildInfo buildinfo saslStart saslContinue authenticate
		logout getnonce startSession refreshSessions endSessions killCursors getLastError whatsmyuri connectionStatus`)
	// mongoKinds holds the commands by the least that each does. Any other is unknown.
	mongoKinds = byWord(map[kind]string{
		reads: `find getMore count distinct aggregate explain listCollections listDatabases listIndexes listCommands
			listSearchIndexes collStats dbStats dbstats dataSize serverStatus hostInfo getParameter getCmdLineOpts
			getLog currentOp top usersInfo rolesInfo replSetGetStatus`,
		unknown: `mapReduce bulkWrite eval`,
		adds: `insert update findAndModify findandmodify create createIndexes createSearchIndexes
			createUser createRole`,
		writes:   `collMod grantRolesToUser`,
		replaces: `renameCollection updateUser revokeRolesFromUser setParameter`,
		deletes:  `delete drop dropDatabase dropIndexes dropSearchIndex dropUser dropRole dropAllUsersFromDatabase`,
	})
	// mongoOperators holds the update operators that need not replace anything.
	mongoOperators = byWord(map[kind]string{adds: "$push $addToSet $setOnInsert", writes: "$inc $max $currentDate"})
)

// A mongoReader follows all of a run's connections to MongoDB.
type mongoReader struct {
	// transactions are filed by their session's id and their number.
	transactions map[string]*transaction
}

func newMongoReader(evidence.Dialect, string) dialectReader {
	return &mongoReader{transactions: map[string]*transaction{}}
}

func (s *mongoReader) rollBack() {
	for _, t := range s.transactions {
		t.rollBack()
	}
}

func (s *mongoReader) read(c evidence.Command, in *callMemory) []*Operation {
	command := jsontree.Of([]byte(c.Document))
	command = cmp.Or(command.Member("$query"), command)
	if command == nil || len(command.Children) == 0 {
		return []*Operation{unknown.of("MONGODB", "")}
	}
	verb := command.Children[0].Name
	t := s.transactionOf(command)
	k, known := mongoKinds[verb]
	switch {
	case verb == "commitTransaction":
		t.commit()
	case verb == "abortTransaction":
		t.rollBack()
	case known:
		o := mongoOperation(command, k, in)
		if o.changes() {
			t.hold(o)
		}
		return []*Operation{o}
	case !mongoHousekeeping[verb]:
		return []*Operation{unknown.of("MONGODB", "")}
	}
	return nil
}

// transactionOf returns a command's transaction. One that commits by itself gets one that is never rolled back.
func (s *mongoReader) transactionOf(command *jsontree.Node) *transaction {
	number := command.Member("txnNumber")
	if number == nil || command.Member("autocommit") == nil {
		return &transaction{}
	}
	id := command.At("lsid", "id").Str() + " " + number.Text
	if s.transactions[id] == nil {
		s.transactions[id] = &transaction{}
	}
	return s.transactions[id]
}

func mongoOperation(command *jsontree.Node, k kind, in *callMemory) *Operation {
	verb, collection := command.Children[0].Name, command.Children[0].Str()
	fields := memberNames(command.Member("filter"), command.Member("query"))
	switch verb {
	case "insert":
		fields = memberNames(command.Member("documents").Elements()...)
	case "delete":
		for _, deletion := range command.Member("deletes").Elements() {
			fields = append(fields, memberNames(deletion.Member("q"))...)
		}
	case "update":
		for _, update := range command.Member("updates").Elements() {
			changed, names := mongoChange(update.Member("u"))
			k, fields = max(k, changed), append(fields, names...)
		}
	case "findAndModify", "findandmodify":
		k = deletes
		if change := command.Member("update"); change != nil {
			k, fields = mongoChange(change)
		}
	case "aggregate":
		if stage, into := outputStage(command); stage != nil {
			verb, collection, k = "aggregate "+stage.Name, into, stageKind(stage)
		}
	case "bulkWrite":
		k = bulkKind(command)
	}
	if strings.HasSuffix(verb, "User") || strings.HasSuffix(verb, "Role") {
		collection = "" // The name of an account is a value.
	}
	o := k.of(verb, in.name(collection), in.names(fields)...)
	made := place{command.Member("$db").Str(), collection}
	switch {
	case verb == "create" || verb == "createIndexes":
		o.excuse(Setup) // Neither changes what exists, and libraries send both unasked.
	case !o.changes() || in.excuseIfOwn(made, o, verb == "drop"):
	case k < deletes && in.hasGeneratedID(collection):
		in.create(made, o)
	}
	noteDocuments(command, made, o, in)
	return o
}

// noteDocuments excuses a change that picks, by their ids, only documents that the same call inserted.
func noteDocuments(command *jsontree.Node, collection place, o *Operation, in *callMemory) {
	placeOf := func(document *jsontree.Node) place {
		id := document.Member("_id")
		id = cmp.Or(id.Member("$eq"), id)
		if id == nil || id.Text == "" {
			return place{}
		}
		return idPlace(collection.host, collection.name+" "+id.Text)
	}
	var filters []*jsontree.Node
	switch command.Children[0].Name {
	case "insert":
		for _, document := range command.Member("documents").Elements() {
			if made := placeOf(document); made != (place{}) {
				in.create(made, o)
			}
		}
	case "update", "delete":
		for _, change := range cmp.Or(command.Member("updates"), command.Member("deletes")).Elements() {
			filters = append(filters, change.Member("q"))
		}
	case "findAndModify", "findandmodify":
		filters = append(filters, command.Member("query"))
	}
	picksOthers := func(filter *jsontree.Node) bool { return in.made[placeOf(filter)] == nil }
	if len(filters) > 0 && !slices.ContainsFunc(filters, picksOthers) {
		o.excuse(Release)
	}
}

// mongoChange reads an update: operators, a pipeline, or a whole new document.
func mongoChange(change *jsontree.Node) (k kind, fields []string) {
	switch {
	case change == nil:
		return writes, nil
	case change.Kind != '{' || len(change.Children) == 0 || !strings.HasPrefix(change.Children[0].Name, "$"):
		return replaces, memberNames(change)
	}
	for _, operator := range change.Children {
		if operator.Name == "$set" && onlyTimestamps(memberNames(operator)) {
			k = max(k, writes)
		} else {
			k = max(k, cmp.Or(mongoOperators[operator.Name], replaces))
		}
		if operator.Name == "$push" {
			k = max(k, pushKind(operator))
		}
	}
	return k, memberNames(change.Children...)
}

// pushKind reads the modifiers of $push. A $slice of 0 empties the array, and another may not have been reached.
func pushKind(push *jsontree.Node) kind {
	k := adds
	for _, field := range push.Children {
		switch bound := field.Member("$slice"); {
		case bound != nil && bound.Text == "0":
			return replaces
		case bound != nil, field.Member("$sort") != nil:
			k = writes
		}
	}
	return k
}

// outputStage returns the $out or $merge of a pipeline that is run, and the collection that it writes.
func outputStage(command *jsontree.Node) (stage *jsontree.Node, collection string) {
	if explain := command.Member("explain"); explain != nil && explain.Kind == 't' {
		return nil, ""
	}
	for _, element := range command.Member("pipeline").Elements() {
		if stage = cmp.Or(element.Member("$out"), element.Member("$merge")); stage != nil {
			into := cmp.Or(stage.Member("into"), stage)
			return stage, cmp.Or(into.Member("coll"), into).Str()
		}
	}
	return nil, ""
}

func stageKind(stage *jsontree.Node) kind {
	if matched := stage.Member("whenMatched").Str(); matched == "keepExisting" || matched == "fail" {
		return adds
	}
	return replaces
}

// bulkKind returns the worst of a bulkWrite's operations.
func bulkKind(command *jsontree.Node) kind {
	k := unknown
	for _, op := range command.Member("ops").Elements() {
		switch {
		case op.Member("delete") != nil:
			k = deletes
		case op.Member("update") != nil:
			changed, _ := mongoChange(op.Member("updateMods"))
			k = max(k, changed)
		case op.Member("insert") != nil:
			k = max(k, adds)
		}
	}
	return k
}
