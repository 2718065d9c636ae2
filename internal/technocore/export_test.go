package technocore

// Classify lets the tests that import the stand-in read a refusal as the client does.
var Classify = classify
