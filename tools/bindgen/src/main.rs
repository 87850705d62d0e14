//! Writes a wasm file, and the JavaScript module that loads it, into a folder.

fn main() -> anyhow::Result<()> {
    let [_, wasm, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        anyhow::bail!("usage: bindgen_for_web FILE.wasm FOLDER");
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .omit_default_module_path(false)
        .generate(folder)
}
