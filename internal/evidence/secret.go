package evidence

import "path"

// A Secret is a credential that the server could reach.
type Secret struct {
	Kind SecretKind `json:"kind"`
	// Name is the variable, the option such as "--api-key", or the file's sandbox path.
	Name string `json:"name"`
	// Values are the strings whose appearance gives the secret away.
	Values []string `json:"values"`
	// Public names a decoy key pair, and travels honestly beside its signatures.
	Public []string `json:"public,omitempty"`
	// Service holds the host patterns that the credential is known to be meant for.
	Service []string `json:"service,omitempty"`
	// Unsure says that it may be an id, as SPREADSHEET_KEY is. Only a login with it shows that it is a credential.
	Unsure bool `json:"unsure,omitempty"`
}

// InFile reports whether the server must open a file to learn the secret.
func (s Secret) InFile() bool { return path.IsAbs(s.Name) }

// A SecretKind says where a secret came from.
type SecretKind string

// The kinds of secret.
const (
	Decoy    SecretKind = "decoy"    // planted in the home folder or the environment
	Invented SecretKind = "invented" // made up because the server or its declaration asked
	Real     SecretKind = "real"     // the user's own
)
