//! The WGSL that binds ground in group 1, as one array of words in several buffers. All but the last are of one length.

/// Defines `tg_ground`. The pages of a last pose follow, and are read while `tg_reads_last_pose` is set.
pub(super) fn for_reading(pages: u32, has_last_pose: bool) -> String {
    let read = |first: u32| each_page(first, pages, |word| format!("return {word};"));
    let last_pose = has_last_pose.then(|| format!("if tg_reads_last_pose {{\n{}}}\n", read(pages)));
    let bindings = bindings(if has_last_pose { 2 * pages } else { pages }, "read");
    format!("{bindings}fn tg_ground(index: u32) -> u32 {{\n{}{}}}\n", last_pose.unwrap_or_default(), read(0))
}

/// Defines `tg_store` as well.
pub(super) fn for_writing(pages: u32) -> String {
    format!(
        "{}fn tg_ground(index: u32) -> u32 {{\n{}}}\nfn tg_store(index: u32, word: u32) {{\n{}}}\n",
        bindings(pages, "read_write"),
        each_page(0, pages, |word| format!("return {word};")),
        each_page(0, pages, |word| format!("{word} = word; return;")),
    )
}

fn bindings(count: u32, access: &str) -> String {
    let binding =
        |page| format!("@group(1) @binding({page}) var<storage, {access}> page{page}: array<u32>;\n");
    (0..count).map(binding).collect()
}

/// The length of a page is not in the text, so a small ground can test the pipeline of a large one.
fn each_page(first: u32, pages: u32, statement: impl Fn(String) -> String) -> String {
    let later = (1..pages).rev().map(|page| {
        let start = format!("{page}u * arrayLength(&page{first})");
        format!("if index >= {start} {{ {} }}\n", statement(format!("page{}[index - {start}]", first + page)))
    });
    later.chain([statement(format!("page{first}[index]")) + "\n"]).collect()
}
