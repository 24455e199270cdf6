// Chosen on the cross-validated scores. Where the scores hardly differ, the value that keeps more content is used.

/** The probability of being content that a block needs in each situation. */
export const MIN_PROBABILITY = {
  boilerplate: 0.4,
  /** Boilerplate and comments on a page that is certainly an article. */
  besideArticle: 0.8,
  /** Links in boilerplate or above the title, in a likely article or in documentation. */
  menuLink: 0.93,
  /** A block in a short gap between kept blocks. */
  gap: 0.25,
  heading: 0.25,
  quotation: 0.3,
  cardPrice: 0.1,
  /** A paragraph or list item inside an article's body. */
  articleBody: 0.15,
  documentationText: 0.1,
  /** A table row, or the content under a kept heading, in documentation. */
  documentationSection: 0.02,
  /** The mean over the text around the longest section of a documentation page. */
  documentationBody: 0.2,
  /** The mean over a group of similar posts. */
  postGroup: 0.03,
  /** Text outside the posts of a thread, or beside a post's body. */
  besideThread: 0.7,
  /** Below this, repeated text is dropped from `LIMITS.uncertainRepeatWords` words on. */
  shortRepeat: 0.7,
};

/** The probability of a page type from which its rules apply. */
export const MIN_PAGE_TYPE_PROBABILITY = {
  default: 0.3,
  /** Applies if the page's structure also indicates the type. */
  withStructure: 0.05,
  likelyArticle: 0.5,
  certainArticle: 0.8,
  certainForum: 0.8,
};

export const LIMITS = {
  /** The cutoff probability, as a fraction of the expected F1 score. */
  cutoffFraction: 0.56,
  /** How far the probabilities of corresponding blocks in repeated items move toward their mean. */
  smoothingFactor: 0.5,
  /** The kept fraction of a table or list from which all of it is kept. */
  tableShare: 0.25,
  listShare: 0.6,
  /** The minimum fraction of the kept text that is in the region of an article's title. */
  articleShare: 0.2,
  /** The prose words from which a region around the title is an article, and not only its header. */
  minArticleWords: 40,
  maxTeaserBlocks: 12,
  maxGapBlocks: 3,
  /** Repeated text in a discussion is dropped if it has more words than this. */
  repeatWords: 15,
  uncertainRepeatWords: 3,
  /** A quotation of an earlier post is kept up to this length. */
  maxExcerptWords: 15,
  /** A page is a discussion if its opening text is this short and its comments are this many times as long. */
  maxOpeningWords: 300,
  commentsToOpeningRatio: 8,
  /** The most words that a chapter's index page has apart from its list of pages. */
  maxIndexPageWords: 200,
  shortPageWords: 350,
};
