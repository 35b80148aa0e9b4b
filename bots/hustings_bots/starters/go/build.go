//go:build builder

// `go run build.go` generates the stubs from proto/, with no need for protoc, and then compiles the bot. Both go in
// build/.
package main

import (
	"bytes"
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	log.SetFlags(0)
	request := must(proto.Marshal(parse()))
	for _, plugin := range []string{"protoc-gen-go", "protoc-gen-go-grpc"} {
		var response pluginpb.CodeGeneratorResponse
		check(proto.Unmarshal(goCommand(request, "tool", plugin), &response))
		if response.Error != nil {
			log.Fatal(response.GetError())
		}
		for _, file := range response.File {
			path := filepath.Join("build", file.GetName())
			check(os.MkdirAll(filepath.Dir(path), 0o777))
			check(os.WriteFile(path, []byte(file.GetContent()), 0o666))
		}
	}
	goCommand(nil, "build", "-buildvcs=false", "-o", "build/", ".")
}

// parse returns what protoc would give to its plugins.
func parse() *pluginpb.CodeGeneratorRequest {
	request := &pluginpb.CodeGeneratorRequest{Parameter: proto.String("module=hustings")}
	// Each comes after those that it imports.
	for _, name := range []string{"election", "london", "game", "arena", "simulator"} {
		request.FileToGenerate = append(request.FileToGenerate, "hustings_api/v1/"+name+".proto")
	}
	compiler := protocompile.Compiler{
		Resolver:       &protocompile.SourceResolver{ImportPaths: []string{"proto"}},
		SourceInfoMode: protocompile.SourceInfoStandard,
	}
	for _, file := range must(compiler.Compile(context.Background(), request.FileToGenerate...)) {
		request.ProtoFile = append(request.ProtoFile, protodesc.ToFileDescriptorProto(file))
	}
	return request
}

func goCommand(input []byte, arguments ...string) []byte {
	command := exec.Command("go", arguments...)
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	return must(command.Output())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
