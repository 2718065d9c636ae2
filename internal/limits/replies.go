package limits

// Bounds on one file of --replies.
const (
	// RepliesFileBytes bounds the file. The largest public APIs are described in 10 to 20 MB of JSON.
	RepliesFileBytes = 64 << 20
	// RepliesCommentedBytes bounds one that is JSON with comments or trailing commas.
	RepliesCommentedBytes = 1 << 20
	// YAMLBytes bounds one in YAML, and a client's config in YAML. It takes far more memory to parse.
	YAMLBytes = 16 << 20
	// YAMLValues bounds what its aliases expand to. A file at the limit has under a million without them.
	YAMLValues = 4_000_000
	// RepliesEndpoints bounds its methods and paths, since each request is compared with them all.
	RepliesEndpoints = 20_000
	// RepliesServers is how many addresses of one operation are used, with every choice of their variables. The rest
	// are not used.
	RepliesServers = 16
	// RepliesAddressBytes bounds one such address. A choice that makes it longer is not used.
	RepliesAddressBytes = 2 << 10
	// RecordedBodyBytes bounds one recorded body, which is kept in the evidence of every run that gets it. A larger
	// one is left out, with a warning.
	RecordedBodyBytes = 4 << 20
	// ReplySchemaBytes is about how large the schema of one operation may grow, since it is parsed for each request.
	// All operations share ReplySchemasBytes, in equal parts. Optional members are left out first, and then the
	// deepest.
	ReplySchemaBytes  = 64 << 10
	ReplySchemasBytes = 32 << 20
	// RepliesReadingSteps bounds the members and bytes that are read, each as often as it is referred to. A document
	// whose schemas fill ReplySchemasBytes takes half as many.
	RepliesReadingSteps = 2 * ReplySchemasBytes
	// ReplySchemaChoices is how many values of an enum are kept. A reply needs one.
	ReplySchemaChoices = 32
)
