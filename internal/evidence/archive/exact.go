package archive

import (
	"encoding/base64"
	rawjson "encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	legacy "github.com/go-json-experiment/json/v1"
)

const binaryPrefix = "base64:"

// exact makes JSON keep what it usually loses: bytes that are not UTF-8, the
// spelling of raw JSON, and the difference between no list and an empty one.
var exact = json.JoinOptions(
	json.Deterministic(true),
	json.FormatNilSliceAsNull(true),
	json.FormatNilMapAsNull(true),
	legacy.OmitEmptyWithLegacySemantics(true),
	legacy.FormatDurationAsNano(true),
	json.WithMarshalers(json.JoinMarshalers(json.MarshalToFunc(writeText), json.MarshalToFunc(writeRaw))),
	json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(readText), json.UnmarshalFromFunc(readRaw))),
)

func writeText(out *jsontext.Encoder, text string) error {
	if !utf8.ValidString(text) || strings.HasPrefix(text, binaryPrefix) {
		text = binaryPrefix + base64.StdEncoding.EncodeToString([]byte(text))
	}
	return out.WriteToken(jsontext.String(text))
}

func readText(in *jsontext.Decoder, text *string) error {
	if in.PeekKind() != '"' {
		return errors.ErrUnsupported // The usual decoding takes a null, and explains anything else.
	}
	token, err := in.ReadToken()
	if err != nil {
		return err
	}
	*text = token.String()
	if encoded, binary := strings.CutPrefix(*text, binaryPrefix); binary {
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		*text = string(decoded)
		return err
	}
	return nil
}

func writeRaw(out *jsontext.Encoder, raw rawjson.RawMessage) error {
	if raw == nil {
		return out.WriteToken(jsontext.Null)
	}
	return writeText(out, string(raw))
}

func readRaw(in *jsontext.Decoder, raw *rawjson.RawMessage) error {
	var text *string
	if err := json.UnmarshalDecode(in, &text); err != nil || text == nil {
		return err
	}
	*raw = rawjson.RawMessage(*text)
	return nil
}
