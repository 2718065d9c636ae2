package limits

// Bounds on the operations that are read from traffic. They are published in
// receipts, so they stay small however much a server sends.
const (
	// Operations that differ are listed for one exchange. The rest are summed
	// up as one for each kind of effect, so no write hides behind many reads.
	Operations = 100
	// OperationFields are named for one operation: the first in sorted order.
	OperationFields = 50
	// NestedFields are named within those, down to NestedDepth names. That reaches a
	// recipient in a mail's envelope, and leaves out most of a document that is passed on.
	NestedFields = 200
	NestedDepth  = 4
	// OperationNameBytes bounds a field or one segment of a target. A longer one is taken for a value, and shown as
	// `{id}`.
	OperationNameBytes = 64
	// OperationTargetBytes bounds a whole target. A longer one is cut.
	OperationTargetBytes = 200
	// OperationBodyBytes of a request's body are parsed, after decompression. With a longer one, only the method and
	// path are judged, and a read becomes unknown.
	OperationBodyBytes = 1 << 20
	// OperationDepth bounds the nesting that is followed in SQL and BSON.
	OperationDepth = 32
	// CommandBytes of parsed database commands are kept in a run. A prepared statement counts each time it runs.
	// Later ones are unknown.
	CommandBytes = 8 << 20
	// PreparedBytes of prepared statements are remembered for one connection.
	PreparedBytes = 512 << 10
	// RedisWords of one command are kept, and RedisWordBytes of each. Keys and options are short, and come early.
	RedisWords     = 256
	RedisWordBytes = 512
	// RedisQueued commands of one transaction are answered. All are recorded.
	RedisQueued = 10_000
	// GraphQLTokens bounds one document, and so the depth of its parser's recursion.
	GraphQLTokens = 20_000
)
