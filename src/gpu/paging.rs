//! How a shader reads one array of words from several buffers.

use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Paging {
    pub pages: u32,
    /// Of a full page; 0 when there is just one, so that all small grounds share a pipeline.
    pub words: u32,
}

impl Paging {
    /// The WGSL that binds the pages in group 1 and defines `tg_ground`, and `tg_store` if they are to be written.
    /// The pages of a last pose follow, and are read while `tg_reads_last_pose` is set.
    pub fn accessors(self, is_written: bool, last_pose: Option<Self>) -> String {
        let (mut text, mut choice) = (String::new(), "");
        if let Some(last_pose) = last_pose {
            text = last_pose.bound("last_pose_word", self.pages, false);
            choice = "    if tg_reads_last_pose { return last_pose_word(index); }\n";
        }
        text += &self.bound("ground_word", 0, is_written);
        text + &format!("fn tg_ground(index: u32) -> u32 {{\n{choice}    return ground_word(index);\n}}\n")
    }

    fn bound(self, reader: &str, first_binding: u32, is_written: bool) -> String {
        let access = if is_written { "read_write" } else { "read" };
        let (mut text, mut loads, mut stores) = (String::new(), String::new(), String::new());
        for page in (0..self.pages).rev() {
            let (start, binding) = (page * self.words, first_binding + page);
            _ = writeln!(
                text,
                "@group(1) @binding({binding}) var<storage, {access}> page{binding}: array<u32>;"
            );
            if page > 0 {
                let word = format!("page{binding}[index - {start}u]");
                _ = writeln!(loads, "    if index >= {start}u {{ return {word}; }}");
                _ = writeln!(stores, "    if index >= {start}u {{ {word} = word; return; }}");
            }
        }
        _ = writeln!(
            text,
            "fn {reader}(index: u32) -> u32 {{\n{loads}    return page{first_binding}[index];\n}}"
        );
        if is_written {
            _ = writeln!(text, "fn tg_store(index: u32, word: u32) {{\n{stores}    page0[index] = word;\n}}");
        }
        text
    }
}
