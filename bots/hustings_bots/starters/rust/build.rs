//! Generates the stubs from proto/, with no need for protoc.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let files = ["hustings_api/v1/arena.proto", "hustings_api/v1/simulator.proto"];
    tonic_prost_build::configure()
        .build_server(false)
        .build_transport(false)
        .disable_comments(["."])
        .compile_fds(protox::compile(files, ["proto"])?)?;
    Ok(())
}
