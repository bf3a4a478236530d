//! Tables as people save them give the clean file's result, or an error that names the cause.

use etiology_formats::{DecimalMark, Error, Hints, roles, states, table};
use etiology_table::{Column, Direction, Kind, Roles, Table};

fn with_file<T>(bytes: impl AsRef<[u8]>, read: impl FnOnce(&std::path::Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv");
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table, Error> {
    with_file(bytes, |path| table::read(path, &Roles::new(), &Hints::default()))
}

fn refusal(text: &str) -> String {
    read(text).unwrap_err().to_string()
}

fn clean() -> Table {
    Table::new(vec![
        Column::categorical("mode", [Some("wal"), Some("off"), Some("wal")]),
        Column::numeric("pages", vec![1200.0, 30.0, 7.0]),
        Column::numeric("time", vec![0.5, 1234.25, -3.0]),
    ])
    .unwrap()
}

#[test]
fn saved_forms_give_the_clean_table() {
    let rows = "mode,pages,time\nwal,1200,0.5\noff,30,1234.25\nwal,7,-3\n";
    let forms = [
        rows.to_owned(),
        format!("\u{feff}{rows}"),
        rows.replace('\n', "\r\n"),
        rows.replace('\n', "\r"),
        rows.replace(',', "\t"),
        rows.replace(',', ", "),
        rows.replace('\n', ",\n"),
        rows.replace('\n', "\n\n  \n,,\n"),
        rows.replace(',', ";").replace('.', ","),
        format!("sep=;\n{}", rows.replace(',', ";")),
        format!("Monday's runs\n\n{rows}"),
        format!("Monday's runs,,\n,,\n{rows}"),
        format!("Exported,2027-01-02\nHost,tx2\n{rows}"),
        format!("setting,,result\n{rows}"),
        rows.replace("off,", "mode,pages,time\noff,"),
        format!("```csv\n{rows}```\n"),
        "mode;pages;time\nwal;1.200;0,5\noff;30;1.234,25\nwal;7;-3\n".to_owned(),
        "mode,pages,time\nwal,\"1,200\",0.5\noff,30,\"1,234.25\"\nwal,7,−3\n".to_owned(),
        ",mode,pages,time\n0,wal,1200,0.5\n1,off,30,1234.25\n2,wal,7,-3\n".to_owned(),
        "Unnamed: 0,mode,pages,time\n0,wal,1200,0.5\n1,off,30,1234.25\n2,wal,7,-3\n".to_owned(),
    ];
    for form in forms {
        assert_eq!(read(&form).unwrap(), clean(), "{form:?}");
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{rows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16).unwrap(), clean());
}

#[test]
fn a_stray_cell_never_makes_numbers_categories() {
    let table = read("a,b\n1,2\nn/a,3\n4,5\n").unwrap();
    assert_eq!((table.columns()[0].kind(), table.columns()[0].get(1)), (Kind::Numeric, None));
    assert!(refusal("a,b\n1,2\n12 ms,3\n4,5\n").contains(r#"line 3, column "a": "12 ms""#));
    assert!(refusal("a,b\n11 ms,2\n12 ms,3\n13 ms,5\n").contains("--categorical"));
    let long: String = (0..1000).map(|row| format!("{row},1\n")).collect();
    assert!(refusal(&format!("a,b\n{long}oops,1\n")).contains("line 1002"));
}

#[test]
fn recurring_sizes_and_none_are_categories() {
    let table = read("heap,kind\n1G,None\n512M,some\n1G,None\n512M,some\n").unwrap();
    assert_eq!(table.columns()[0].levels(), ["1G", "512M"]);
    assert_eq!(table.columns()[1].levels(), ["None", "some"]);
}

#[test]
fn an_open_decimal_mark_is_settled_by_a_hint() {
    let text = "a;b\n1,234;2\n5,678;3\n";
    assert!(refusal(text).contains("--decimal"));
    let mut hints = Hints::default();
    hints.decimal = Some(DecimalMark::Comma);
    let table = with_file(text, |path| table::read(path, &Roles::new(), &hints)).unwrap();
    assert_eq!(table.columns()[0].values(), [1.234, 5.678]);
}

#[test]
fn broken_tables_name_their_cause() {
    for (text, cause) in [
        ("", "is empty"),
        ("a,b\n", "no data rows"),
        ("1,2\n3,4\n", "add a header"),
        ("a,a\n3,4\n", "two columns"),
        ("a,,c\n1,2,3\n4,5,6\n", "column 2 has no name"),
        ("a,b\n1,2\n3\n5,6\n", "line 3"),
        ("a,b\nx,2\ny,3\nTotal,5\n", "totals"),
        ("a,b\nwal,2\nWAL,3\n", "nearly the same"),
        ("a,b\nwal,2\nｗａｌ,3\n", "nearly the same"),
    ] {
        assert!(refusal(text).contains(cause), "{text:?}: {}", refusal(text));
    }
    assert!(read(b"a,b\n\xe9,1\n").unwrap_err().to_string().contains("line 2: is not UTF-8"));
}

#[test]
fn outcome_one_needs_a_hint() {
    let outcomes = |one_is_failure| {
        let rows = "transaction,Outcome,component\na,PASS,x\nb,Failed,x\nc,1,x\nd,0,x\n";
        let mut hints = Hints::default();
        hints.one_is_failure = one_is_failure;
        let spectrum = with_file(rows, |path| states::read_spectrum(path, &hints))?;
        Ok::<Vec<_>, Error>(spectrum.outcomes().iter().map(|outcome| outcome.is_fail()).collect())
    };
    assert!(outcomes(None).unwrap_err().to_string().contains("--one-means"));
    assert_eq!(outcomes(Some(true)).unwrap(), [false, true, true, false]);
    assert_eq!(outcomes(Some(false)).unwrap(), [false, true, false, true]);
}

#[test]
fn written_formulas_stay_text_and_read_back() {
    let cells = ["=1+1", "'=x", "-O2", "a\"b"].map(Some);
    let columns = vec![Column::categorical("@flag", cells), Column::numeric("y", vec![-1.0; 4])];
    let (table, mut bytes) = (Table::new(columns).unwrap(), Vec::new());
    table::write(&table, &mut bytes).unwrap();
    assert!(bytes.starts_with(b"'@flag,y\n'=1+1,-1\n"));
    assert_eq!(read(bytes).unwrap(), table);
}

#[test]
fn a_roles_file_names_a_mistyped_key_and_its_line() {
    let read = |text: &str| with_file(text, roles::read);
    let roles = read("options = ['a']\nminimize = 'y'\n").unwrap();
    assert_eq!(roles.objectives, [("y".to_owned(), Direction::Minimize)]);
    let error = read("options = ['a']\nminimise = 'y'\n").unwrap_err().to_string();
    assert!(error.contains("line 2") && error.contains("minimise"), "{error}");
}

#[test]
fn settings_are_never_respelled() {
    let twice = |rows: &str| format!("a,y\n{rows}{rows}");
    for (rows, code) in
        [("022,1\n77,2\n", "022"), ("18446744073709551615,1\n2,2\n", "18446744073709551615")]
    {
        assert_eq!(read(twice(rows)).unwrap().columns()[0].get(0), Some(code.into()));
    }
    for rows in ["3.9,1\n3.10,2\n", "3.1,1\n3.10,2\n"] {
        assert!(refusal(&twice(rows)).contains("a version or a number"));
    }
    assert_eq!(read(twice("0.50,1\n0.25,2\n")).unwrap().columns()[0].values()[..2], [0.5, 0.25]);
}

#[test]
fn an_accent_is_one_label_however_it_is_encoded() {
    let table = read("zone,y\ncafé,1\ncafe\u{301},2\nbar,3\n").unwrap();
    assert_eq!(table.columns()[0].levels(), ["bar", "café"]);
    assert_eq!(table.columns()[0].values(), [1.0, 1.0, 0.0]);
}

#[test]
fn components_are_names_and_their_near_twins_are_refused() {
    let components = |rows: &str, hints: &Hints| {
        let text = format!("Unnamed: 0,component,outcome\n{rows}");
        let feedback = with_file(text, |path| states::read_feedback(path, hints))?;
        assert!(feedback.components().all(|(_, one)| one.states().columns().count() == 0));
        Ok::<Vec<_>, Error>(feedback.components().map(|(name, _)| name.to_owned()).collect())
    };
    let (mut hints, twins) = (Hints::default(), "0,Cache,pass\n1,cache,fail\n");
    assert_eq!(components("0,007,pass\n1,True,fail\n", &hints).unwrap(), ["007", "True"]);
    assert_eq!(components("0,é,pass\n1,e\u{301},fail\n", &hints).unwrap(), ["é"]);
    let error = components(twins, &hints).unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(3), Some("component")));
    hints.categorical.push("component".into());
    assert_eq!(components(twins, &hints).unwrap(), ["Cache", "cache"]);
}

#[test]
fn the_index_of_pandas_may_be_ignored_by_name() {
    let (text, roles) = ("Unnamed: 0,a\n0,1\n1,2\n", Roles::new().ignore(["Unnamed: 0"]));
    let table = with_file(text, |path| table::read(path, &roles, &Hints::default())).unwrap();
    assert!(roles.assign(&table).is_ok());
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(17 << 20).unwrap();
    assert!(roles::read(file.path()).unwrap_err().to_string().contains("more than 16 MiB"));
}

#[test]
fn rows_saved_like_a_file_can_be_appended_to_it() {
    let old = ";time;note;mode;pages\n0;2,5;x;off;3\n";
    let new = with_file(old, |like| {
        let path = like.with_file_name("new.csv");
        table::save_like(&path, &clean(), like, &Hints::default()).unwrap();
        std::fs::read_to_string(path).unwrap()
    });
    let joined = read(format!("{old}{}", new.split_once('\n').unwrap().1)).unwrap();
    assert_eq!(joined.column("time").unwrap().values(), [2.5, 0.5, 1234.25, -3.0]);
    assert_eq!(joined.column("pages").unwrap().values(), [3.0, 1200.0, 30.0, 7.0]);
}

#[test]
fn the_number_of_a_row_is_no_state() {
    let variables = |ids: [u8; 3]| {
        let rows: String = ids.iter().map(|id| format!("{id},a,pass,{id}\n")).collect();
        let text = format!("ID,component,outcome,age\n{rows}");
        let all = with_file(text, |path| states::read_feedback(path, &Hints::default())).unwrap();
        all.feedback("a").unwrap().states().columns().count()
    };
    assert_eq!([variables([1, 2, 3]), variables([1, 2, 1])], [1, 2]);
}
