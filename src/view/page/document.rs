//! Puts one HTML file together from its data, its styles and its scripts.
//!
//! Users' text reaches a page only as JSON, and the scripts put it into the document only as text.

const COMMON_SCRIPTS: [&str; 4] = [
    include_str!("common/dom.js"),
    include_str!("common/words.js"),
    include_str!("common/address.js"),
    include_str!("common/code.js"),
];

pub struct Document {
    pub title: &'static str,
    pub body: &'static str,
    pub style: &'static str,
    /// Each after those whose values it needs as it loads.
    pub scripts: &'static [&'static str],
}

impl Document {
    pub fn title_tag(&self) -> String {
        format!("<title>{}</title>", self.title)
    }

    /// `data` is made of [`data_block`]s.
    pub fn render(&self, data: &str) -> String {
        let (head, common_style) =
            (include_str!("common/head.html"), include_str!("common/style.css"));
        let (title, Self { body, style, .. }) = (self.title_tag(), self);
        let script = self.script();
        format!(
            "{head}{title}\n<style>\n{common_style}{style}</style>\n</head>\n<body>\n{body}{data}\
             <script>\n\"use strict\";\n{{\n{script}}}\n</script>\n</body>\n</html>\n"
        )
    }

    /// The scripts are modules, but a page on disk may not import. So they become one, in which
    /// no two may declare the same name.
    fn script(&self) -> String {
        let lines = COMMON_SCRIPTS
            .iter()
            .chain(self.scripts)
            .flat_map(|script| script.split_inclusive('\n'));
        let kept = lines.filter(|line| !line.starts_with("import "));
        kept.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect()
    }
}

pub fn data_block(id: &str, json: &str) -> String {
    let inert = json.replace('<', "\\u003c");
    format!("<script type=\"application/json\" id=\"{id}\">{inert}</script>\n")
}
