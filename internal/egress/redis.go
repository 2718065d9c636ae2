package egress

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var redis = dialect{
	service:  "redis",
	ports:    []int{6379},
	opens:    regexp.MustCompile(`^\*\d+\r\n\$\d`).Match,
	converse: converseRedis,
}

// converseRedis answers each command with a value of the type that it returns.
func converseRedis(in *bufio.Reader, out io.Writer, _ bool) (startTLS bool) {
	for {
		words, ok := readRedisCommand(in)
		if !ok {
			return false
		}
		_, _ = io.WriteString(out, redisAnswer(words[0], words[1]))
	}
}

// readRedisCommand reads an array of strings, and returns the first two in upper case.
func readRedisCommand(in *bufio.Reader) (words [2]string, ok bool) {
	count, ok := readRedisLength(in, "*")
	for i := 0; ok && i < count; i++ {
		var size int
		if size, ok = readRedisLength(in, "$"); !ok {
			break
		}
		word, err := readStart(in, size+len("\r\n"))
		if ok = err == nil; i < len(words) {
			words[i] = strings.ToUpper(strings.TrimSpace(string(word)))
		}
	}
	return words, ok
}

func readRedisLength(in *bufio.Reader, kind string) (int, bool) {
	line, _ := appendLine(nil, in) // What was cut off fails here or in the next read.
	digits, ok := strings.CutPrefix(strings.TrimSpace(string(line)), kind)
	length, err := strconv.ParseUint(digits, 10, 30)
	return int(length), ok && err == nil
}

func redisAnswer(command, argument string) string {
	bulk := func(text string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(text), text) }
	switch command {
	case "PING":
		return "+PONG\r\n"
	case "HELLO":
		start, version := "*6\r\n", ":2\r\n"
		if argument == "3" {
			start, version = "%3\r\n", ":3\r\n"
		}
		return start + bulk("server") + bulk("redis") + bulk("version") + bulk("7.2.0") + bulk("proto") + version
	case "INFO":
		return bulk("# Server\r\nredis_version:7.2.0\r\nloading:0\r\nrole:master\r\n")
	case "GET", "HGET", "GETDEL", "LPOP", "RPOP", "LINDEX", "SPOP", "XADD":
		return bulk("1")
	case "TYPE":
		return "+string\r\n"
	case "SCAN", "HSCAN", "SSCAN", "ZSCAN":
		return "*2\r\n" + bulk("0") + "*0\r\n"
	case "KEYS", "MGET", "HMGET", "HGETALL", "HKEYS", "HVALS", "LRANGE", "SMEMBERS", "ZRANGE", "ZREVRANGE", "XRANGE", "XREAD", "COMMAND", "EXEC":
		return "*0\r\n"
	case "DEL", "UNLINK", "EXISTS", "EXPIRE", "TTL", "INCR", "INCRBY", "DECR", "APPEND", "DBSIZE", "PUBLISH", "HSET", "HDEL", "HEXISTS",
		"LPUSH", "RPUSH", "LLEN", "LREM", "SADD", "SREM", "SCARD", "SISMEMBER", "ZADD", "ZREM", "ZCARD", "XDEL", "SETNX":
		return ":1\r\n"
	}
	return "+OK\r\n"
}
